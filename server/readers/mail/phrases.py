"""The words by which mail programs and people mark replies, forwards, signatures and footers, in many languages."""

import re


def _any_of(phrases: str) -> str:
    """A pattern for any of some patterns, in which a line's end stands for a bar."""
    lines = [line.strip() for line in phrases.strip().split("\n")]
    return f"(?:{'|'.join(lines)})"


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_REPLY = _any_of("re|aw|antw|sv|r|rif|res|odp|ynt|vá|отв|ответ|απ|回复|答复|回覆|返信|회신|답장|השב|رد")
_FORWARD = _any_of("fwd?|wg|tr|rv|enc|i|pd|vb|vl|vs|doorst|videresend|redir\\.|[iİ]lt|пересл|转发|轉寄|転送|전달|הועבר")
_TAGS = r"(?:\[[^\]]{0,40}\]\s*)*"
REPLY_SUBJECT = _compiled(rf"{_TAGS}{_REPLY}(?:\[\d+\])? ?[:：]")
FORWARD_SUBJECT = _compiled(rf"{_TAGS}\[?{_FORWARD} ?[:：]|.*\(fwd\)$")

# Parts of words, since they are sought only in a line that is set off as a program's.
FORWARDED = _compiled(
    _any_of(
        """forwarded|weitergeleitet|transféré|réexpédié|reenviado|encaminhad|inoltrato|doorgestuurd|videresendt
        vidarebefordra|välitetty|edelleenlähetetty|przekaz|przesłana dalej|přepos[ií]?lan|preposlan|továbbított
        redirecționat|proslijeđen|[iİ]letilen|[iİ]leti başlangıcı|пересылаем|переадресован|перенаправлен|пересла
        пересила|转发|轉寄|転送|전달된"""
    )
)
MESSAGE = _compiled(
    _any_of(
        """mess|mail|mejl|nachricht|mensa|mesaj|bericht|besked|meddel|melding|viesti|wiadomoś|zpráv|správ|levél|üzenet
        poruk|[iİ]leti|сообщен|письм|лист|повідомл|邮件|郵件|メッセージ|메시지"""
    )
)
ORIGINAL = _compiled(
    _any_of(
        """origin|ursprüng|ursprung|oorspronkelijk|oprindelig|opprinnelig|alkuperäinen|oryginaln|původní|reply
        исходное|原始|元の|원본"""
    )
)
# For text in lower case.
WROTE = re.compile(
    _any_of(
        """ wrote| writes| schrieb| a écrit| escribió| ha scritto| escreveu| schreef| skrev| kirjoitti
        napisał| pisze| napsal| napísal| írta| a scris| yazdı| menulis| đã viết|написал| пишет| пише
        έγραψε|写道|寫道|書きました|のメール|작성|כתב|كتب"""
    )
)

FROM_LABEL = _any_of(
    """from|von|de|da|van|fra|från|od|lähettäjä|feladó|kimden|de la|от|от кого|від|από
    发件人|寄件者|差出人|送信者|보낸 ?사람|מאת|من"""
)
LATER_LABEL = _any_of(
    """sent|date|to|cc|subject|gesendet|datum|an|betreff|envoyé|à|objet|enviado|enviado el|enviada em|fecha|para|asunto
    assunto|data|inviato|a|oggetto|verzonden|aan|onderwerp|sendt|dato|til|emne|skickat|till|ämne|wysłano|do|temat
    odesláno|komu|předmět|lähetetty|vastaanottaja|aihe|küldve|címzett|tárgy|gönderilen|kime|konu|trimis|către|subiect
    отправлено|дата|кому|тема|发送时间|收件人|主题|寄件日期|收件者|主旨|送信日時|日時|宛先|件名
    보낸 ?날짜|받는 ?사람|제목
    נשלח|אל|נושא|تم الإرسال|إلى|الموضوع"""
)

ANSWERS_BELOW = _compiled(
    _any_of(
        r"""\b(?:answers?|answered|comments|responses?|reply|replies|replied|see)\b[^.]{0,30}\bin-?line\b
        \b(?:answers|comments|responses|replies)\b[^.]{0,30}\b(?:below|in (?:red|blue|green|bold|caps))\b
        \bantworten\b[^.]{0,30}\b(?:unten|im text)\b|\bréponses\b[^.]{0,30}\bci-dessous\b
        \brespuestas\b[^.]{0,30}\babajo\b"""
    )
)

SENT_FROM = _compiled(
    _any_of(
        """sent (?:from|via|with|using)|get outlook|envoyé (?:de|depuis|à partir)|obtenir outlook|télécharge[rz] outlook
        von meine[mn]|gesendet (?:von|mit)|outlook für|enviado d[eo]|obtener outlook|obter o outlook|inviato da
        verzonden (?:vanaf|met)|verstuurd vanaf|sendt fra|skickat från|wysłane z|odesláno z|lähetetty|отправлено
        发自我的|從我的|iphoneから|나의"""
    )
)
DEVICE = _compiled(
    r"iphone|ipad|android|blackberry|samsung|galaxy|huawei|outlook|mail\b|phone|mobil|tablet|handy|téléphone|móvil"
)
CLOSING = _compiled(
    _any_of(
        r"""(?:with )?(?:(?:very )?(?:best|kind|kindest|warm|warmest|many) )?(?:regards|wishes)|best|all the best|cheers
        (?:many )?thanks(?: again| in advance| (?:and|&) (?:best |kind )?regards)?|thank you|br|rgds|warmly|respectfully
        (?:yours )?(?:sincerely|faithfully|truly)(?: yours)?|yours|take care|talk soon
        (?:mit )?(?:(?:freundliche|beste|viele|liebe|herzliche|schöne)[mn]? )?gr(?:ü|ue|u)(?:ß|ss)(?:en?)?|mfg|lg|vg
        (?:vielen )?danke?|(?:bien |très )?(?:cordialement|amicalement)|bien à (?:vous|toi)|merci|bonne journée
        (?:meilleures |sincères )?salutations|(?:un )?(?:cordial )?saludos?(?: cordiales)?|atentamente|gracias|un abrazo
        (?:cordiali |distinti )?saluti|grazie|atenciosamente|(?:com os melhores )?cumprimentos|abraços?|obrigad[oa]
        (?:met )?(?:vriendelijke |hartelijke )?groet(?:en|jes)?|mvh|(?:(?:med )?venn?lig )?hilsen
        (?:med )?vänliga? hälsning(?:ar)?|(?:ystävällisin )?terveisin|pozdrawiam|z poważaniem|s pozdravem|üdvözlettel
        saygılarımla|с уважением|з повагою|спасибо
        此致|祝好|敬具|(?:どうぞ)?(?:よろしく|宜しく)お願い(?:いた|致)?します|감사합니다"""
    )
    + r"[,.!。，]?"
)
POSITION = _compiled(
    _any_of(
        r"""manager|director|head of|officer|engineer|president|founder|lead\b|senior|assistant|consultant|partner
        analyst|coordinator|specialist|department|sales|\bc[eft]o\b|leiter|geschäftsführ|directeur|directrice
        responsable|gerente|direttore"""
    )
)
POSTSCRIPT = _compiled(r"p\.? ?p?\.? ?[sd]\b|追伸")

# A footer has a phrase that people seldom write themselves, and a second one of either list.
# These two are for text in lower case: to ignore case over every body would take as long as the parse.
FOOTER_FORMULA = re.compile(
    _any_of(
        """intended (?:recipient|addressee)|intended (?:solely|only|exclusively)|(?:solely|only) for the (?:use|address)
        (?:received|receive) [^.]{0,40}(?:in error|by mistake)|named addressee|confidentiality notice|disclaimer:
        may (?:contain|be|also be) (?:legally )?(?:confidential|privileged)|registered (?:in england|office)
        this (?:e-?mail|message|communication),? \\(?(?:and|including) (?:any|all|its) (?:attach|files)
        (?:views|opinions) expressed|accepts? no (?:liability|responsibility)|ce message et (?:toutes )?[ls]es pièces
        este (?:mensaje|correo) y (?:sus|cualquier)|questo messaggio e (?:i suoi|ogni|gli)
        confidential and (?:may|intended|privileged)|consider the environment|originated from outside
        (?:richtige|beabsichtigte|vorgesehene) (?:adressat|empfänger)|irrtümlich erhalten|sitz der gesellschaft
        enth\\w+ vertrauliche|reçu [^.]{0,30}par erreur|(?:intention|usage) exclusi|n.êtes pas le destinataire
        recibido [^.]{0,30}por error|exclusivamente (?:a|para) su destinatario|no es (?:usted )?el destinatario
        ricevut[oa] [^.]{0,40}per errore|esclusivamente (?:al|ai) destinatari|recebe\\w+ [^.]{0,30}por (?:engano|erro)
        uitsluitend bestemd|niet de geadresseerde|получили [^.]{0,40}по ошибке|не являетесь [^.]{0,20}адресатом
        并非[^。]{0,10}收件人|誤って[^。]{0,10}受信"""
    )
)
FOOTER_WORD = re.compile(
    _any_of(
        """confiden[tcz]i|privileged|notify|delete|destroy|prohibited|unauthori[sz]ed|disclos|liability|virus|printing
        company n[ou]|click links|vertraulich|vernichten|löschen|nicht gestattet|amtsgericht|geschäftsführ|détruire
        interdit|supprimer|prohibid|elimin|destru|riservat|vietat|cancell|proibid|apag|vertrouwelijk|verwijder
        конфиденциальн|удалит|保密|删除|機密|削除"""
    )
)
