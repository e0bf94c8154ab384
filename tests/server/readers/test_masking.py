"""No secret is shown or stored, and what only looks like one stays."""

import docx
import pytest

from mcp_local_semantics.server.readers.masking import masked
from rig import command, in_memory

VALUE = "made-up-4471x"
TOKEN = "ghp_" + "a1B2" * 9
FILES = {
    "compose.yml": f"db:\n  POSTGRES_PASSWORD: {VALUE}\n",
    "pod.yaml": f"- name: DB_PASSWORD\n  value: {VALUE}\n",
    "wp-config.php": f"<?php\ndefine( 'DB_PASSWORD', '{VALUE}' );\n",
    "settings.py": f'DATABASE = {{"password": "{VALUE}"}}\nURL = "postgres://ana:{VALUE}@db/shop"\n',
    "pom.xml": f"<server>\n<password>{VALUE}</password>\n</server>\n",
    "notes.md": f"The wifi password is {VALUE} for now.\n\nDeploy with {TOKEN} today.\n",
    "users.csv": f"name,remark,Password\nAna,forgot her password,{VALUE}\n",
    "account.json": '[{"key": "-----BEGIN PRIVATE KEY-----\\n' + "made4471x" * 7 + '\\n-----END PRIVATE KEY-----"}]',
    "app.log": f"2026-01-05 login user=ana password={VALUE} ok\n",
    "pasted.txt": "Here is the key that you asked for, for the server.\n-----BEGIN PRIVATE KEY-----\n"
    + "made4471x" * 7
    + "\n-----END PRIVATE KEY-----\n",
}


async def test_no_secret_reaches_an_answer_a_file_or_the_index(folder):
    async with in_memory(folder) as caller:
        for name, text in FILES.items():
            caller.write(name, text)
        document = docx.Document()
        document.add_paragraph(f"Database password: {VALUE}")
        document.save(caller.root / "handover.docx")
        answer = await caller.search("password", paths=["."], k=20, match="hybrid")
        assert {hit["path"] for hit in answer["result"] if "[secret " in hit["text"]} == {*FILES, "handover.docx"}
        assert "masked" in answer["note"]
        await caller.call("cluster_texts", paths=["users.csv"], field="remark", groups=1, html=True, brief=True)
        await caller.call("cluster_texts", paths=["app.log"], split="templates", groups=1, brief=True)
    written = b"".join(path.read_bytes() for path in (folder / "cache").rglob("*") if path.is_file())
    for secret in ("4471x", TOKEN):
        assert secret not in str(answer)
        assert secret.encode() not in written
    assert VALUE not in command(folder, "text", "compose.yml").stdout


async def test_a_file_of_nothing_but_credentials_is_skipped_and_docs_about_them_are_not(caller):
    caller.write("only/secrets/db.txt", VALUE)
    caller.write("only/export.csv", f"name,url,username,password\nShop,shop.example,ana,{VALUE}\n")
    caller.write("only/secrets/__init__.py", "def token():\n    pass\n")
    caller.write("only/docs/secrets.rst.txt", "How to make tokens.\n")
    answer = await caller.search("make a token", paths=["only"])
    assert {hit["path"] for hit in answer["result"]} == {"only/secrets/__init__.py", "only/docs/secrets.rst.txt"}
    assert "2 key or credential" in answer["note"]


@pytest.mark.parametrize(
    ("text", "syntax"),
    [
        ("password = request.form['password']", "source"),
        ('PASSWORD_FIELD = "password"', "source"),
        ('token = "identifier"', "source"),
        ('errors = {"password": "Must be long enough"}', "source"),
        ("password: ${DB_PASSWORD}", "config"),
        ("password_file: /run/secrets/db", "config"),
        ("My password is wrong. Reset password: impossible!", "other"),
        ("The bypass: A1234 and commit 3f2a9c1d4e5b6a7980123456789abcdef0123456", "other"),
        ("https://example.org:8080/a@b", "other"),
    ],
)
def test_what_only_looks_like_a_secret_stays(text, syntax):
    assert masked(text, syntax) == text
