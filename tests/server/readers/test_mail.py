"""Mail: a message's new words, the forms in which mail is stored, and attachments."""

import email
import struct
from email.message import EmailMessage

import compressed_rtf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_files import compound_file, document_of_bytes, printed, zipped

from mcp_local_semantics.server.items import filling
from mcp_local_semantics.server.readers.mail import attachments, mime

NEW = "My laptop will not start."
OLD = "The roof leaks above the third aisle."
FOOTER = (
    "This e-mail is confidential and intended solely for the addressee. If you\n"
    "have received it in error, please notify the sender and delete it."
)
OUTLOOK = "From: Ben <ben@example.org>\nSent: Monday, 4 May 2026 9:00\nTo: Ana\nSubject: Roof\n\n"


def mail(body, subject="Re: Roof", subtype="plain", files=()):
    message = EmailMessage()
    message["Subject"] = subject
    message["From"] = "Ana Silva <ana@example.org>"
    message.set_content(body, subtype)
    for name, data in files:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


def words_of(body, **options):
    (text,) = document_of_bytes("a.eml", mail(body, **options)).texts
    return text.partition("\n")[2]


@pytest.mark.parametrize(
    "below",
    [
        f"On Mon, 4 May 2026 at 09:00, Ben <ben@example.org> wrote:\n> {OLD}",
        f"On Mon, May 4, 2026 at 9:00 AM Ben Okafor <\nben@example.org> wrote:\n\n> {OLD}\n>> Older.",
        f"> On 4 May 2026, at 09:00, Ben wrote:\n>\n> {OLD}",
        f"On 4 May 2026 at 09:00, Ben <ben@example.org> wrote:\n\n{OLD}",
        f"Am 04.05.26 um 09:00 schrieb Ben:\n> {OLD}",
        f"Le lun. 4 mai 2026 à 09:00, Ben a écrit :\n> {OLD}",
        f"пн, 4 мая 2026 г. в 09:00, Ben <ben@example.org>:\n\n{OLD}",
        f"Ben <ben@example.org> 于2026年5月4日周一 09:00写道：\n> {OLD}",
        f"-----Original Message-----\n{OUTLOOK}{OLD}",
        f"-------- Ursprüngliche Nachricht --------\n{OLD}",
        f"________________________________\n{OUTLOOK}{OLD}",
        f"Von: Ben\nGesendet: Montag, 4. Mai 2026 09:00\nAn: Ana\nBetreff: Dach\n\n{OLD}",
        f"*De :* Ben <ben@example.org>\n*Envoyé :* lundi\n*À :* Ana\n\n{OLD}",
        f"Date: Mon, 4 May 2026\nSubject: Roof\nFrom: ben@example.org\nTo: ana@example.org\n\n{OLD}",
        f"> Begin forwarded message:\n>\n> {OLD}",
        "-- \nWe mend all kinds of roof.\n\nCall us on any day.",
        f"> {OLD}\n\n-- \nAna, of Acme Roofing",
        "Kind regards,\nAna\nHead of Roofing\n+44 20 7946 0000\n\nWe mend all kinds of roof.",
        "Mit freundlichen Grüßen\n\nDr. Ana Silva\nWir decken jedes Dach.",
        "Ana Silva\nHead of Roofing",
        "Ben Okafor | Sales\nLeeds\nwww.example.org",
        "Best regards, Ana\nAcme Roofing",
        f"{FOOTER}\n\nWe scan all mail for any virus.",
        "-- \n" + "A line of a very long signature.\n" * 20,
        f"Ben <ben@example.org>:\n> {OLD}",
        "Cheers,\nana\nAcme roofing",
        "Sent from my iPhone",
        "Von meinem iPad gesendet",
        FOOTER,
        "Diese E-Mail enthält vertrauliche Informationen. Wenn Sie nicht der richtige Adressat sind, löschen Sie sie.",
    ],
    ids=lambda below: ascii(below[:24]),
)
def test_what_is_quoted_or_signed_is_no_part_of_the_text(below):
    assert words_of(f"{NEW}\n\n{below}") == NEW


@pytest.mark.parametrize(
    "below",
    [
        '<div class="gmail_quote"><div class="gmail_attr">On Mon, 4 May 2026, Ben wrote:<br></div>'
        f'<blockquote class="gmail_quote">{OLD}</blockquote></div>',
        f'<blockquote type="cite"><div>On 4 May, Ben wrote:</div><br><div>{OLD}</div></blockquote>',
        '<hr><div id="divRplyFwdMsg"><b>From:</b> Ben<br><b>Sent:</b> 4 May 2026 09:00<br><b>To:</b> Ana<br>'
        f"<b>Subject:</b> Roof</div><p>{OLD}</p>",
        '<div class="gmail_signature">Acme roofing and gutters</div>',
    ],
    ids=["Gmail", "Apple", "Outlook", "signature"],
)
def test_the_same_holds_in_html(below):
    assert words_of(f"<div>{NEW}</div>{below}", subtype="html") == NEW


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Fwd: Roof", f"Have a look.\n\nOn 4 May 2026 at 09:00, Ben wrote:\n> {OLD}"),
        ("WG: Dach", f"Siehe unten.\n\n> {OLD}"),
        ("Re: Roof", f"Have a look.\n\n---------- Forwarded message ---------\n{OUTLOOK}{OLD}"),
        ("For you", f"Have a look.\n\n{OUTLOOK}{OLD}"),
        ("For you", f"Have a look.\n\n> Begin forwarded message:\n>\n> On 4 May 2026, Ben wrote:\n> {OLD}"),
        ("Re: Roof", f"My answers are below in red.\n\n{OUTLOOK}{OLD} It is mended."),
        ("Re: Roof", f"> {OLD}"),
        ("A bug", "It fails so:\n>>> import roof\nImportError"),
        ("Re: Trip", "The flight is booked.\nFrom: Leeds\nTo: Oslo\nDate: 4 May 2026\nBring a coat."),
        ("Re: Audit", "I looked it up.\nIn 2019 the auditor wrote:\n\nAll is well."),
        ("Re: Roof", "Hello Ben,\n\nThanks\nApproved"),
        ("Re: Roof", "It came today.\nThanks\nwill check it"),
        ("Re: Roof", "Write to this address:\n\nAcme Roofing\nLeeds\nroof@example.org"),
        ("Re: Roof", "It is done.\n\nSent from my desk, which is far easier than by phone."),
        ("Re: Roof", "It is done.\n\nThe plan is confidential, so please delete the draft that I sent you on Monday."),
        ("Re: Roof", "It is done.\n\nI received this bill in error, so could you delete it from our account today?"),
        ("Your order", "It has left.\n\nOrder Number\n12345678901\nhttps://example.org/track"),
        ("Re: Roof", "It is done.\n\nThanks, Ben\nI could not have done it alone."),
        ("Re: Roof", "It is done.\nI lost my phone"),
        ("Re: Roof", "Please invite:\n\nAna Silva\nBen Okafor"),
        ("Re: Roof", "The speakers are\nAna Silva\nBen Okafor"),
        ("Re: Roof", "It is done.\nThanks\nWhere Is Ben?"),
        ("Re: Roof", "It is done.\n- the original message was lost\n- so was the key"),
        (
            "Re: Trip",
            "Here it is:\n\nFrom: Leeds\nTo: Oslo\nDate: 3 November 2026\nSubject: to weather\n\nIt is cheap.",
        ),
    ],
    ids=range(24),
)
def test_a_forward_and_what_only_looks_like_a_quote_lose_nothing(subject, body):
    assert words_of(body, subject=subject) == body


def test_answers_between_quotes_and_afterthoughts_stay():
    body = (
        "On 4 May 2026 at 09:00, Ben wrote:\n> When?\n\nOn Friday.\n\n> Where?\n\nAt the gate.\n\n"
        "Regards,\nAna\n\nAnd do bring the ladder.\n\n+44 20 7946 0000\n\nP.S. Gloves\ntoo."
    )
    assert words_of(body).split("\n") == [
        "On Friday.",
        "",
        "At the gate.",
        "",
        "And do bring the ladder.",
        "P.S. Gloves",
        "too.",
    ]


@pytest.mark.parametrize(
    "above",
    ["On 5 May I am away", "On 5 May I am away\n", "I have not seen the forwarded message."],
)
def test_the_line_above_an_attribution_is_no_part_of_it(above):
    assert words_of(f"{above}\nOn 4 May 2026 at 09:00, Ben wrote:\n> {OLD}") == above.strip()


def test_each_run_between_quotes_has_its_own_signature():
    body = f"{NEW}\n\nRegards,\nAna\n\n> {OLD}\nIt is mended\n\n-- \nAcme"
    assert words_of(body) == f"{NEW}\n\nIt is mended"


@pytest.mark.parametrize("closing", ["Ana", "Kind regards\nAna Silva"])
def test_formal_words_above_the_signature_are_the_senders(closing):
    formal = "This mail is confidential: we close on Friday. If you received the old list in error, please delete it."
    assert formal in words_of(f"Please read this.\n\n{formal}\n\n{closing}")


def test_a_list_below_a_name_stays():
    assert words_of(f"{NEW}\n\nRegards,\nAna\n\n- ladder\n- gloves") == f"{NEW}\n\n- ladder\n- gloves"


def test_letters_that_are_lost_are_named():
    assert "could not be decoded" in document_of_bytes("a.eml", mail("caf\ufffd")).notes[0]


def test_a_footer_takes_nothing_from_the_line_above_it():
    assert words_of(f"{NEW}\n{FOOTER}") == NEW


async def test_what_is_left_out_is_said_and_can_still_be_had(caller):
    reply = mail(f"{NEW}\n\n> {OLD}")
    paths = [caller.write("thread/reply.eml", reply), caller.write("thread/first.eml", mail(OLD, "Roof"))]
    answer = await caller.search("third aisle", paths=paths, match="keywords")
    assert [hit["path"] for hit in answer["result"] if hit["score"]] == ["thread/first.eml"]
    assert "reply.eml: quoted mail and signatures were left out" in answer["note"]
    answer = await caller.search("laptop", paths=paths, where="body LIKE '%aisle%'", field="body")
    assert answer["result"][0]["text"] == NEW
    assert OLD in printed("a.eml", reply)


def stored(body, status="0001", separator="From - Mon May  4 09:00:00 2026"):
    return f"{separator}\nX-Mozilla-Status: {status}\n".encode() + mail(body, "Hello") + b"\n"


@pytest.mark.parametrize(
    ("name", "data", "lines"),
    [
        ("cur/1796115720.M52P7.host!2,S", mail("one", "Hello"), [1]),
        ("new/1796115720.1", b"Received: by a\n\tfor b\n" + mail("one", "Hello"), [1]),
        ("Inbox", stored("one") + stored("two"), [1, 11]),
        (
            "Sent",
            (stored("one", separator="From ") + stored("two", separator="From ")).replace(b"\n", b"\r\n"),
            [1, 11],
        ),
        ("Old", (stored("one") + stored("two")).replace(b"\n", b"\r"), [1, 11]),
        ("pasted.txt", mail("one", "Hello").replace(b"\n", b" \n"), [1]),
        ("1.emlx", b"%d  \n%s<plist/>" % (len(mail("one", "Hello")), mail("one", "Hello")), [2]),
    ],
    ids=["Maildir", "numbered", "Thunderbird", "bare separator", "old Mac", "padded", "Apple"],
)
def test_mail_is_known_without_an_ending(name, data, lines):
    document = document_of_bytes(name, data)
    assert document.texts == ["Hello\none", "Hello\ntwo"][: len(lines)]
    assert document.places["line"] == lines


def test_a_message_that_thunderbird_has_deleted_is_counted_and_not_read():
    document = document_of_bytes("Inbox", stored("gone", status="0009") + stored(">From here on"))
    assert document.texts == ["Hello\nFrom here on"]
    assert document.notes == ["skipped 1 message marked as deleted"]


def test_headers_read_as_a_mail_program_shows_them():
    data = (
        b"Subject: =?utf-8?q?Gr=C3?=\n =?utf-8?q?=BC=C3=9Fe?= aus K\xf6ln\n"
        b'From: "Ana Silva" <ana@example.org>\nTo: <ben@example.org>, "Okafor, Ben" <b@example.org>\n'
        b"Date: Mon, 4 May 2026 09:00:00 +0200\nContent-Type: text/plain; charset=iso-8859-1\n\nText"
    )
    assert document_of_bytes("a.eml", data).records[0] == {
        "subject": "Grüße aus Köln",
        "from": "Ana Silva <ana@example.org>",
        "to": 'ben@example.org, "Okafor, Ben" <b@example.org>',
        "cc": "",
        "date": "2026-05-04 09:00:00",
        "body": "Text",
    }


def test_a_message_that_is_nested_without_end_is_one_broken_row():
    endless = b"From - Mon May  4 09:00:00 2026\n" + b"Content-Type: message/rfc822\n\n" * 40
    document = document_of_bytes("a.mbox", stored("one") + endless)
    assert document.texts == ["Hello\none"]
    assert "1 broken row" in document.notes[0]


def shape(root):
    return [(part.get_content_type(), part.get_filename(), part.get_payload(decode=True)) for part in root.walk()]


@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from([b"", b"--b", b"--b--", b"--bb", b"x", None])), max_size=2),
    st.booleans(),
)
def test_parts_are_those_that_the_standard_library_finds(edits, has_crlf):
    lines = b"""Content-Type: multipart/mixed;
 boundary="b"

preamble
--b
Content-Type: multipart/alternative; boundary=c

--c
Content-Type: text/plain

caf\xe9

--c--
--b
Content-Disposition: attachment; filename=a.txt
Content-Transfer-Encoding: base64

QUJD
--b--
""".split(b"\n")
    for position, line in edits:
        lines[position : position + 1] = [] if line is None else [line, *lines[position : position + 1]]
    data = (b"\r\n" if has_crlf else b"\n").join(lines)
    assert shape(mime.parse_parts(data)) == shape(email.message_from_bytes(data))


def properties(header_bytes, texts, numbers=None, **children):
    streams = {f"__substg1.0_{key}001F": text.encode("utf-16-le") for key, text in texts.items()}
    entries = [struct.pack("<IIQ", tag, 0, value) for tag, value in (numbers or {}).items()]
    return streams | {"__properties_version1.0": bytes(header_bytes) + b"".join(entries)} | children


def test_an_outlook_message_has_its_people_date_attachments_and_enclosed_mail():
    enclosed = properties(24, {"0037": "Earlier", "1000": OLD})
    message = properties(
        32,
        {
            "0037": "Drill",
            "1000": "Meet at the tree.",
            "0C1A": "Ana",
            "0C1F": "/O=FIRM/CN=ANA",
            "5D01": "a@example.org",
        },
        {0x00390040: 134_223_588_000_000_000},
    )
    message["__recip_version1.0_#00000000"] = properties(8, {"3001": "Ben", "3003": "b@example.org"}, {0x0C150003: 2})
    message["__attach_version1.0_#00000000"] = properties(8, {"3707": "plan.txt"}) | {"__substg1.0_37010102": b"Stairs"}
    message["__attach_version1.0_#00000001"] = properties(8, {}) | {"__substg1.0_3701000D": enclosed}
    document = document_of_bytes("a.msg", compound_file(message), searching=True)
    assert document.texts == [f"Drill\nAna <a@example.org>\nMeet at the tree.\n\nEarlier\n{OLD}", "Stairs"]
    assert document.records[0]["cc"] == "Ben <b@example.org>"
    assert document.records[0]["date"] == "2026-05-04 09:00:00"


@pytest.mark.parametrize(
    ("stream", "data"),
    [
        ("1000001E", "Да, café".encode("cp1251", "ignore")),
        ("10130102", "<meta charset=koi8-r><p>Да, caf".encode("koi8-r")),
        ("10090102", compressed_rtf.compress(rb"{\rtf1\ansicpg1251 \'c4\'e0, caf}")),
    ],
    ids=["bytes", "HTML", "RTF"],
)
def test_an_outlook_message_may_have_its_body_in_any_form(stream, data):
    message = properties(32, {}, {0x3FFD0003: 1251}) | {f"__substg1.0_{stream}": data}
    assert document_of_bytes("a.msg", compound_file(message)).texts == ["Да, caf"]


@pytest.mark.parametrize(
    ("name", "address", "sender"),
    [("Ana", "/O=FIRM/CN=ANA", "Ana"), ("a@example.org", "a@example.org", "a@example.org")],
)
def test_outlooks_sender_has_no_needless_address(name, address, sender):
    message = properties(32, {"0037": "Hello", "0C1A": name, "0C1F": address})
    assert document_of_bytes("a.msg", compound_file(message)).records[0]["from"] == sender


def test_a_file_that_only_has_outlooks_ending_is_read_as_what_it_is():
    assert document_of_bytes("a.msg", "greeting = Hello").texts == ["greeting = Hello"]
    assert "not a message" in document_of_bytes("a.msg", compound_file({"Other": b"x"})).notes[0]


async def test_a_hit_in_an_attachment_names_it_and_its_message(caller):
    files = [("terms.md", b"# Piano\n\nIt is tuned free of charge."), ("stock.csv", b"part,shelf\nstool,north\n")]
    box = stored("Nothing here.") + b"From - Mon May  4 09:00:00 2026\n" + mail("Attached.", "Papers", files=files)
    paths = [caller.write("attached/box.mbox", box)]
    hit = (await caller.search("tuned", paths=paths, where="subject = 'Papers'"))["result"][0]
    assert (hit["attachment"], hit["row"], hit["line"]) == ("terms.md", 2, 11)
    assert hit["section"] == "Papers (from Ana Silva <ana@example.org>) > terms.md > Piano"
    assert (await caller.search("stool", paths=paths))["result"][0]["text"] == "part: stool\nshelf: north"
    assert "tuned free" in printed("a.mbox", box)


def test_a_mail_that_is_enclosed_or_reported_on_is_part_of_the_text():
    data = (
        b"Subject: Failed\nContent-Type: multipart/report; boundary=b\n\n"
        b"--b\nContent-Type: message/delivery-status\n\nStatus: 5.1.1\n"
        b"--b\nContent-Type: message/rfc822\n\n" + mail(OLD, "Roof", files=[("a.txt", b"Tiles")]) + b"\n--b--\n"
    )
    texts = document_of_bytes("a.eml", data, searching=True).texts
    assert texts == [f"Failed\nStatus: 5.1.1\n\nRoof\nAna Silva <ana@example.org>\n{OLD}", "Tiles"]


def test_a_signed_outlook_message_is_read_from_its_one_attachment():
    signed = properties(8, {"370E": "multipart/signed"}) | {"__substg1.0_37010102": mail(NEW)}
    message = properties(32, {"0037": "Signed"}) | {"__attach_version1.0_#00000000": signed}
    assert document_of_bytes("a.msg", compound_file(message)).texts == [f"Signed\n{NEW}"]


def test_what_is_guessed_in_an_attachment_is_said():
    files = [("menu.txt", "Un café au lait, très chaud".encode("cp1252"))]
    (note,) = document_of_bytes("a.eml", mail("Hi.", files=files), searching=True).notes
    assert note.startswith("guessed the encoding")
    assert note.endswith("(in menu.txt)")


def test_only_a_search_opens_attachments():
    document = document_of_bytes("a.eml", mail("Attached.", files=[("terms.txt", b"Words")]))
    assert len(document.texts) == 1
    assert "skipped 1 attachment (terms.txt)" in document.notes[0]


def test_an_attachment_of_a_message_without_words_has_its_place():
    message = EmailMessage()
    message.add_attachment("Words", filename="scan.txt")
    assert document_of_bytes("a.eml", message.as_bytes(), searching=True).texts == ["scan.txt", "Words"]


def test_attachments_are_opened_three_deep():
    data = mail("Innermost.", files=[("4.txt", b"Too deep.")])
    for level in (3, 2, 1):
        data = mail("Passed on.", files=[(f"{level}.eml", data)])
    document = document_of_bytes("a.eml", data, searching=True)
    assert document.places["attachment"] == [None, "1.eml", "1.eml > 2.eml", "1.eml > 2.eml > 3.eml"]
    assert "4.txt" in document.notes[0]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("cut.docx", b"PK\x03\x04", "is damaged"),
        ("photo.jpg", b"text", "no reader"),
        ("secrets.json", b"{}", "key or credential"),
        ("bomb.docx", zipped({"a": bytes(2 << 20)}), "unpacks to more than 1 MB"),
    ],
    ids=["damaged", "picture", "secret name", "bomb"],
)
def test_an_attachment_that_is_not_read_is_named_and_costs_nothing_else(monkeypatch, name, data, cause):
    monkeypatch.setattr(attachments, "MAX_BYTES", 1 << 20)
    document = document_of_bytes("a.eml", mail("Hi.", files=[(name, data), ("ok.txt", b"Fine.")]), searching=True)
    assert document.texts[1:] == ["Fine."]
    assert name in document.notes[0]
    assert cause in document.notes[0]


@pytest.mark.parametrize(
    ("module", "limit", "value", "count"),
    [
        (attachments, "MAX_TOTAL_BYTES", 30, 4),
        (filling, "MAX_ITEMS", 2, 5),
        (filling, "MAX_TOTAL_ITEMS", 4, 5),
    ],
)
def test_attachments_stop_at_each_limit_and_say_so(monkeypatch, module, limit, value, count):
    monkeypatch.setattr(module, limit, value)
    rows = b"name\nfir\noak\nash\n"
    document = document_of_bytes("a.eml", mail("Hi.", files=[("a.csv", rows), ("b.csv", rows)]), searching=True)
    assert len(document.texts) == count
    assert "b.csv" in document.notes[0]
