"""The cases are model-written and every secret in them is made up. ⟦Brackets⟧ mark what must go."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem.errors import InputError
from graphmem.language.secrets import remove_secrets, remove_secrets_from_data

# Keys are put together here, so that secret scanners do not flag the repository.
BODY = "q7Zr2Lm9Xc4Vb8Nk1Ty6Hd3Wf5Gj0PsAeUo2Ri7K"
HEX = "9f2c47d1e08b5a36" + "c1d94e7f20ab8d53"
SEED = "ripple oven canyon shrimp velvet annual ladder frost mimic tunnel orbit wagon"
PEM = "-----{} RSA PRIVATE " + "KEY-----"
MARKED = re.compile("⟦(.*?)⟧", re.DOTALL)


def lines(text):
    return [line.replace("⏎", "\n") for line in text.strip().splitlines()]


PASSWORDS = lines("""
my password is ⟦hunter2⟧
netflix pw ⟦Tulip$88⟧ if you want to watch
pw: ⟦maple-otter-9⟧
the wifi password is ⟦sunflower⟧ and the dog is called Rex
Password for the router is ⟦Bl4ckb1rd!⟧, can you write a note for the sitter?
the password for user42 is ⟦zebra991⟧
my email password is ⟦iloveturtles⟧ lol
I changed my password to ⟦Winter2031!⟧ yesterday
i changed my password to ⟦marmalade⟧
changed the password from ⟦oldDog12⟧ to ⟦newCat34⟧
old password was ⟦pine4pple⟧ but the new one is ⟦m4ngo77⟧
⟦hunter2⟧ is my password, is it any good?
⟦swordfish⟧ is the password
I use ⟦Kettle#41⟧ as my password everywhere
forgot my password. I think it was ⟦rover1987⟧
my password is "⟦open the pod bay⟧" and it still fails
my password's ⟦violet tractor lamp river⟧ by the way
my passphrase is ⟦the owl eats purple soup⟧
username sam password ⟦tangerine⟧
user: sam pass: ⟦Gr33nTea⟧
login is sam@example.com / ⟦Otter!2290⟧
creds are admin:⟦s3cr3tpw⟧
I log in with sam@example.com and ⟦Pa55word!⟧
my password (⟦Fern_2210⟧) keeps being rejected
wifi: CasaVerde, password: ⟦83920174⟧
Password:⏎⟦Xy7!plum⟧⏎Thanks
the app password is ⟦qwfp zxcv jluy arst⟧
my password is ⟦Oak77tree⟧. Is Oak strong? ⟦Oak77tree⟧ is all I remember
my pasword is ⟦b1cycle9⟧
the password is **⟦Quill55!⟧**
my password is ⟦Fluffy⟧
mein Passwort ist ⟦Sommer2030⟧
my pin is ⟦4821⟧
debit card pin ⟦0937⟧, going to Lisbon on 12 May
⟦4821⟧ is my pin
the PIN for my phone is ⟦550912⟧
my pin is ⟦four eight two one⟧
pin is either ⟦1190⟧ or ⟦1109⟧
the door code is ⟦4417#⟧, flat 12
gate code ⟦2580⟧ then second left
the code to the garage is ⟦7731⟧
safe combination is ⟦12-34-56⟧
my bike lock combo is ⟦908⟧
the lockbox opens with ⟦3306⟧
tell the cleaner to punch ⟦9921⟧ on the keypad
⟦582 114⟧ is your verification code
the bank texted me a code, ⟦771204⟧, what now
2fa code: ⟦019283⟧
my backup codes are ⟦8f3k-29dj⟧, ⟦77ab-c0de⟧ and ⟦q1w2-e3r4⟧
recovery codes:⏎1. ⟦ab12c-9dk3f⟧⏎2. ⟦zz81k-0pq7m⟧⏎where do I keep them?
my security answer is ⟦Biscuit⟧
mother's maiden name is ⟦Kowalczyk⟧, the bank asks every time
security question is first pet and the answer is ⟦mr whiskers⟧
my security question is first school, it's ⟦Hillcrest⟧
is ⟦P@ssw0rd123⟧ a good password?
I keep typing ⟦Maple!2019⟧ but the password is rejected
can you store my password? it's ⟦lemonade⟧
the wifi is called Nest and the key is ⟦bluebird2020⟧
wifi pw is ⟦casa_del_sol⟧ tell the guests
i use ⟦bubbles22⟧ for all my passwords
my laptop login is ⟦Hedgehog7⟧
the pass for the guest network is ⟦Welcome2Oslo⟧
new pin ⟦6042⟧, old one was ⟦1177⟧
I unlock my phone with ⟦220785⟧
alarm is ⟦5512⟧, dog food is in the pantry
use ⟦6620⟧ to get into the building
Your code is ⟦482913⟧. Do not share it.
answer to the security question about my first car is ⟦honda civic⟧
echo "⟦Sup3rPw⟧" | sudo -S apt update
我的密码是⟦abc12345⟧，帮我记一下
wifi密码：⟦88886666⟧
银行卡密码⟦662019⟧别告诉别人
我把密码改成了⟦Lin@2030⟧
验证码是⟦４８２９１０⟧
⟦qwe123456⟧是我的密码
密保答案是⟦杭州⟧，别忘了
DB_PASSWORD=⟦postgres⟧⏎DB_PORT=5432
export PGPASSWORD='⟦w1ld cat⟧'
{"user": "sam", "password": "⟦letmein⟧", "retries": 3}
db:⏎  password: ⟦marigold⟧⏎  host: db1
postgres://app:⟦p@ss-w0rd⟧@db.example.com:5432/shop
redis://:⟦foobared⟧@cache.example.com
Server=db1;User Id=sa;Password=⟦Tr0ub4dor⟧;Encrypt=true
mysql -u root -p⟦R00tpw⟧ shop
curl -u sam:⟦teapot⟧ https://example.com
sshpass -p '⟦n0tsafe⟧' ssh sam@example.com
deploy --password ⟦gl0wworm⟧ --region eu
CREATE USER sam IDENTIFIED BY '⟦walnut⟧';
ALTER USER sam WITH PASSWORD '⟦walnut⟧';
<password>⟦Heron88⟧</password>
connect(host="db1", password="⟦badger⟧")
requests.get(url, auth=("sam", "⟦badger⟧"))
define('DB_PASSWORD', '⟦n3wt!on⟧');
""")

KEYS = [
    *(
        f"why does ⟦{prefix}{BODY}⟧ give a 401?"
        for prefix in ("sk" + "-proj-", "sk" + "-ant-api03-", "gh" + "p_", "h" + "f_", "AI" + "za")
    ),
    f"stripe says ⟦sk{'_live_'}{BODY[:24]}⟧ is revoked",
    f"⟦AK{'IA'}{BODY[:16].upper()}⟧ is in the logs",
    f"the bot uses ⟦123456789:{BODY[:35]}⟧.",
    f"⟦xo{'xb'}-1234567890-9876543210-{BODY[:24]}⟧",
    f"got ⟦ey{'J'}hbGciOiJIUzI1NiJ9.ey{'J'}zdWIiOiIxIn0.{BODY}⟧ back",
    f"here:\n⟦{PEM.format('BEGIN')}\n{BODY}\n{BODY}\nab==\n{PEM.format('END')}⟧\nwhat is it?",
    f"⟦{PEM.format('BEGIN')}\n{BODY}⟧\nand then it was cut off",
    f"post to https://hooks.slack.com/services/⟦T01/B02/{BODY[:24]}⟧",
    *lines(f"""
my api key is ⟦{HEX}⟧
the key for the weather service is ⟦{HEX}⟧ and it stopped working
here's my token ⟦{BODY[:20]}⟧
⟦{HEX}⟧ is the client secret
api key: ⟦3f2b8c1e-7a4d-4e9b-b1c6-5d8e2f0a9c47⟧
try ⟦{BODY}⟧ instead
curl -H "Authorization: Bearer ⟦{BODY[:18]}⟧" https://example.com
Authorization: Basic ⟦c2FtOnRlYXBvdA==⟧
X-Api-Key: ⟦{HEX}⟧
https://example.com/v1?city=Oslo&api_key=⟦{HEX}⟧&units=metric
aws_secret_access_key = ⟦{BODY[:20]}/{BODY[21:]}⟧
const clientSecret = "⟦{BODY[:12]}⟧";
JWT_SECRET=⟦keyboardcat⟧
wallet private key ⟦0x{HEX}{HEX}⟧
seed phrase: ⟦{SEED}⟧ is it safe?
my recovery phrase is ⟦{SEED.replace(" ", ", ")}⟧
metamask phrase: ⟦{SEED}⟧
git clone https://⟦{HEX}⟧@example.com/shop.git
my github token expired, new one is ⟦{BODY[:20]}⟧
"""),
]

CARDS = lines("""
book it with ⟦4111 1111 1111 1111⟧ please
⟦4012888888881881⟧ 09/29 ⟦314⟧
amex ⟦3782 822463 10005⟧, exp 04/30, cvv ⟦9021⟧
my card number is ⟦4929 1234 5678 9012⟧
pay for the order with ⟦5105-1051-0510-5100⟧
cvc: ⟦082⟧
the three digits on the back are ⟦551⟧
我的卡号是⟦6222020200112233445⟧
""")

BANK = lines("""
send it to ⟦GB82 WEST 1234 5698 7654 32⟧ by friday
⟦nl91abna0417164300⟧ is where the rent goes
⟦FR14 2004 1010 0505 0001 3M02 606⟧ for the deposit
routing ⟦021000021⟧, account ⟦000123456789⟧
sort code ⟦20-45-77⟧ account number ⟦55779911⟧
my checking account is ⟦8830012745⟧ and has 1200 dollars
acct no ⟦44120987⟧
bsb ⟦062-000⟧ acc ⟦1234 5678⟧
""")

IDENTITY = lines("""
it's ⟦536-22-8741⟧ on the form
my social is ⟦536 22 8741⟧
ssn:⟦536228741⟧
my NI number is ⟦QQ 12 34 56 C⟧
payroll has ⟦JG103759A⟧ for me
passport number ⟦X4820193⟧, expires 2031-04-02
my passport no. is ⟦533810274⟧
⟦C01X00T47⟧ is my passport number
driving licence ⟦MORGA753116SM9IJ⟧
my driver's license is ⟦D123-4567-8901⟧
our EIN is ⟦12-3456789⟧
tax id ⟦86095742719⟧
aadhaar ⟦2345 6789 0123⟧
my PAN is ⟦ABCPE1234F⟧
⟦390.533.447-05⟧ goes on the boleto
帮我订票，⟦11010519491231002X⟧
护照号码是⟦E12345678⟧，下周去日本
""")

KEPT = lines(f"""
my password is too weak
I forgot my password
my password is stored in 1Password
the password is case sensitive
my password is expired, how do I reset it?
my password is driving me mad
the password is incorrect apparently
a strong password is essential
my password is 16 characters long
my password is my dog's name plus a year
the password is on the fridge
I changed my password to something longer
I reset my password to get back in
I changed my password in 2021
I changed my password on 12/03/2029
forgot my password for Office365
forgot my password, my username is sam1987
password reset failed with error 0x80070005
can't remember the password and my order number is AB123456
what is my password
which password manager is best, Bitwarden or KeePassXC?
Bitwarden is my password manager
passwords are hashed with argon2id
Password: must be at least 12 characters
it says "password is required"
my wifi password stopped working
my passphrase is too long to remember
the wifi password is different upstairs
my pin is 4 digits
I forgot my pin 3 times
connect pin 13 to the resistor
my delivery pin code is 560034
pin numpy to 1.26.4
the zip code for the house is 94110
the garage door shows error code 4012
use promo code SAVE2030 at the door
the building code was updated in 2018
my code has 1200 lines
the verification code never arrived
the verification code expires in 600 seconds
the key is practising 20 minutes a day
the secret is browned butter
the model has a token limit of 128000
my api key is invalid
my seed phrase is written on paper and kept in a drawer at home
random seed is 42
the security question is annoying
order 4111111111111111 has not shipped
order number 112-4839201-5573019
tracking 9400 1118 9922 3197 4284 90
UPS 1Z999AA10123456784
imei 490154203237518
ISBN 9780141036144
my library card number is 21234005678901
my card ending in 4242 was declined
I put 2500 on my card
my passport expires in 2031
my passport expires 2031-04-02 and my flight is BA2490
lost my passport, call me on 07700 900123
my savings account has 150000 dollars
my social security is 1850 a month
my license plate is 7ABC123
call +1 415 555 0132 or 415-555-0132
I take 500 mg of metformin and 10000 IU of vitamin D
part number 536-22-8741
commit {HEX}9f2c47d1 broke the build
request 3f2b8c1e-7a4d-4e9b-b1c6-5d8e2f0a9c47 timed out
the primary key is 3f2b8c1e-7a4d-4e9b-b1c6-5d8e2f0a9c47
upgrade from v2.14.1 to 3.0.0-rc.1
https://docs.example.com/d/{BODY}/edit
ssh-ed25519 AAAA{BODY} sam@laptop
API_KEY=your_api_key_here
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
password: ********
PASSWORD=${{DB_PASSWORD}}
Authorization: Bearer <token>
postgres://user:password@localhost:5432/db
http://localhost:8080/users/@sam
password = os.environ["DB_PASSWORD"]
self.password = password
def login(user: str, password: str) -> None:
connect(password=settings.db_password)
token = get_token()
{{"max_tokens": 4096, "key": "colour", "password": null}}
fields = ["password", "email"]
docker run -p 8080:80 nginx
pip install sk-learn-contrib-extensions
my password is probably overdue for a change
what's a good password for a 10-year-old
my flight code is UA1234 and gate is B22
my visa application number is 1234567890123
the verification code was sent to 07700900123
the api key header is X-Api-Key
the routing table has 1048576 entries
the safe is 1500 dollars
did I pass CS101
the login page is /auth/v2/login
<input type="password" name="password" id="pw1">
我忘记密码了
密码太简单了，至少要8位
密码忘了，订单号是20301122334455
""")

ANSWERS = [
    ("What's your password?", "⟦hunter2⟧"),
    ("What's your password?", "⟦sunflower⟧"),
    ("What's your password?", "sure, it's ⟦Moss#2210⟧ thanks"),
    ("Please enter your 4-digit PIN.", "⟦4821⟧"),
    ("And the CVV?", "⟦314⟧"),
    ("Could you give me your passport number?", "⟦X4820193⟧, and I want a window seat"),
    ("What is your mother's maiden name?", "⟦Kowalczyk⟧"),
    ("Can you paste the API key?", f"⟦{HEX}⟧"),
    ("请问您的密码是多少？", "⟦886622⟧"),
    ("What's your password?", "I forgot it"),
    ("What's your password?", "no"),
    ("What's your password?", "rather not say"),
    ("What's your PIN?", "I set it in 2019 and forgot it"),
    ("Which password manager do you use?", "Enpass"),
    ("When did you last change your password?", "2019"),
    ("Never share your PIN. What's your order number?", "48213377"),
    ("What year were you born?", "1987"),
]


def check(case, asked=""):
    screened = remove_secrets(MARKED.sub(r"\1", case), asked)
    assert screened.text == MARKED.sub("[removed]", case)
    assert set(screened.values) == set(MARKED.findall(case))
    assert remove_secrets(screened.text, asked) == (screened.text, (), ())
    return screened


BY_KIND = {"password": PASSWORDS, "key": KEYS, "card": CARDS, "bank": BANK, "identity": IDENTITY}


@pytest.mark.parametrize(
    ("kind", "case"), [(kind, case) for kind, cases in BY_KIND.items() for case in cases]
)
def test_the_secret_goes_and_the_rest_of_the_sentence_stays(kind, case):
    assert check(case).kinds == (kind,)


@pytest.mark.parametrize("text", KEPT)
def test_look_alikes_and_talk_about_secrets_are_kept(text):
    assert remove_secrets(text) == (text, (), ())


@pytest.mark.parametrize(("asked", "reply"), ANSWERS)
def test_a_bare_reply_is_a_secret_only_if_one_was_asked_for(asked, reply):
    check(reply, asked)


@pytest.mark.parametrize("piece", ["7", "a", "\0", "🙂", "-", " ", "1 ", "a:", "eyJ", '"', "密"])
def test_a_long_odd_text_does_not_hide_the_secret_after_it(piece):
    padding = piece * 100_000
    assert remove_secrets(f"{padding}\nmy pin is 4821").text == f"{padding}\nmy pin is [removed]"


PIECES = "password pin key code login card is to my or : = , . \" ' ( \n 4821 hunter2 密码 是 İ"


@settings(deadline=None, derandomize=True, max_examples=200)
@given(st.lists(st.sampled_from([*PIECES.split(" "), " "]) | st.text(max_size=3)), st.booleans())
def test_screening_twice_changes_nothing(pieces, spaced):
    once = remove_secrets((" " if spaced else "").join(pieces), "What's your password?").text
    assert remove_secrets(once, "What's your password?").text == once


def test_anything_but_text_is_refused():
    with pytest.raises(InputError, match="must be a string, not bytes"):
        remove_secrets(b"hello")


def test_data_loses_what_its_field_names_call_secret():
    data = {"apiKey": "abc", "db": [{"password": 1234, "port": 5432}], "token": ["a", "b"]}
    assert remove_secrets_from_data(data) == (
        {
            "apiKey": "[removed]",
            "db": [{"password": "[removed]", "port": 5432}],
            "token": ["[removed]", "[removed]"],
        },
        ("key", "password"),
    )
    assert data["apiKey"] == "abc"


def test_what_lies_under_a_secret_name_is_secret_at_any_depth():
    screened, _ = remove_secrets_from_data({"password": {"old": "plum"}, "user": {"old": "sam"}})
    assert screened == {"password": {"old": "[removed]"}, "user": {"old": "sam"}}


def test_data_keeps_counts_flags_and_ordinary_keys():
    data = {"max_tokens": 4096, "has_password": True, "key": "colour", "secret": None, 3: 1.5}
    assert remove_secrets_from_data(data) == (data, ())


def test_keys_of_data_are_screened_without_losing_an_entry():
    screened, _ = remove_secrets_from_data({"pin is 4821": "a", "pin is 9034": "my pw is otter99"})
    assert screened == {"pin is [removed]": "a", "pin is [removed] (2)": "my pw is [removed]"}


def test_data_that_contains_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(InputError, match="contains itself"):
        remove_secrets_from_data(loop)
