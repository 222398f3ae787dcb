"""Genomes: reading them, choosing their model, and fetching them from a stand-in for the site."""

import json
import ssl
import time

import pytest
import torch
import trustme

import ganrecipe
from ganrecipe.inputs import Inputs
from ganrecipe.loading.work import Work
from ganrecipe.models.biggan import artbreeder
from tests.helpers.examples import KEY, genome, load_plan
from tests.reference import difference

SECRET = "s%3Atop-secret"


@pytest.mark.parametrize(
    "cell",
    [
        KEY,
        f"{{artbreeder: {KEY.upper()}}}",
        "{genome: genomes/" + KEY + ".json}",
        f"https://www.artbreeder.com/i?k={KEY}",
        f"artbreeder.com/info?k={KEY}&x=1",
        f"https://ganbreeder.app/mix?parent1={KEY}",
        f"https://www.artbreeder.com/image/{KEY}",
        f"https://www.artbreeder.com/imgs/{KEY}.jpeg",
        f"https://s3.amazonaws.com/artbreederpublic-shortlived/1d/imgs/{KEY}.jpeg",
        f"https://ganbreederpublic.s3.amazonaws.com/imgs/{KEY}.jpeg",
        f"s3.amazonaws.com/ganbreederpublic/imgs/{KEY}.jpeg",
        f"https://s3.amazonaws.com/ganbreederpublic/imgs/{KEY}.jpeg",
        f"https://artbreeder.b-cdn.net/imgs/{KEY}_small.jpeg?height=100",
    ],
)
def test_every_way_to_name_an_image(write, cell):
    write(f"genomes/{KEY}.json", json.dumps(genome()))
    plan = load_plan(write("r.yaml", f"grid: [[{cell}, valley]]"))
    assert plan.model.name == "biggan-512"
    assert [cell.truncation for cell in plan.cells] == [0.8, 0.5]
    assert plan.cells[0].latent == tuple(genome()["latent"])


@pytest.mark.parametrize("key", ["12e45678901234567890", "0" * 19 + "7", "1" * 24, "00123456"])
def test_a_key_that_looks_like_a_number_stays_as_typed(write, key):
    inputs = Inputs(may_fetch=False)
    work = Work.open(write("r.yaml", f"grid: [[{{artbreeder: {key}}}]]"), inputs=inputs)
    assert "will fetch" in work.plan().notices[0]
    assert f"{key}.json" in {path.name for path in inputs.paths}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("length", "era", "model", "truncation"),
    [
        (120, "2018", "biggan-128", 0.5),
        (140, "2018", "biggan-256", 0.5),
        (128, "2019", "biggan-512", 0.8),
    ],
)
def test_each_era(here, length, era, model, truncation, encoding):
    (here / "g.json").write_text(
        json.dumps(genome(length, era), indent=1), encoding, newline="\r\n"
    )
    plan = load_plan({"grid": [[{"genome": "g.json"}]]})
    assert (plan.model.name, plan.cells[0].truncation) == (model, truncation)
    assert plan.cells[0].classes == ((3, -0.7), (417, 2), (979, 1.25))


def test_a_genome_is_drawn_as_it_is_but_on_deep_only_if_one_insists(deep):
    folder, model = deep()
    recipe, fields = {"grid": [[{"genome": genome()}]]}, genome(era="2019")
    with pytest.raises(ganrecipe.RecipeError, match="insist: true"):
        load_plan(recipe, folder)
    expected = model(torch.tensor([fields["vector"]]), torch.tensor([fields["label"]]), 0.8)
    assert difference(ganrecipe.render(recipe | {"insist": True}, folder), expected) <= 1


def test_pocket_draws_any_genome_with_a_notice(capsys):
    assert ganrecipe.render({"grid": [[{"genome": genome(140)}]]}, "pocket").size == (512, 512)
    assert "does not draw genomes as Artbreeder does" in capsys.readouterr().err


@pytest.fixture
def site(serve, write, monkeypatch, tmp_path):
    """Puts a loopback server in Artbreeder's place, and gives the cookies that it is sent."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("ARTBREEDER_COOKIE", SECRET)
    monkeypatch.setattr(artbreeder, "SITES", [])
    write("art/r.yaml", f"model: pocket\ngrid: [[{KEY}]]")

    def start(answer, is_secure=True, is_artbreeder=True):
        cookies = []
        address = serve(
            lambda r: (cookies.append(r.headers["Cookie"]), answer(r)), is_secure and tls
        )
        artbreeder.SITES[:0] = [address] * is_artbreeder
        return address, cookies

    return start


def send_genome(request):
    request.reply(json.dumps(genome() | {"session": request.headers["Cookie"]}).encode())


def test_a_genome_is_fetched_once_and_the_cookie_is_kept_nowhere(site, cli, here):
    _, cookies = site(send_genome)
    assert cli("check", "art/r.yaml")[0] == 0
    assert cookies == []
    said = (
        cli("render", "art/r.yaml"),
        cli("render", "art/r.yaml", "--force"),
        cli("extract", "out/r.png"),
    )
    assert [status for status, *_ in said] == [0, 0, 0]
    assert cookies == [f"connect.sid={SECRET}"]
    assert json.loads((here / "art" / "genomes" / f"{KEY}.json").read_text()) == genome()
    assert SECRET not in str(said)


def test_the_cookie_needs_https(site, cli):
    _, cookies = site(send_genome, is_secure=False)
    assert (cli("render", "art/r.yaml")[0], cookies) == (0, [None])


@pytest.mark.parametrize("is_artbreeder", [True, False])
def test_a_redirect_is_followed_only_within_artbreeder(site, cli, is_artbreeder):
    other, cookies = site(send_genome, is_artbreeder=is_artbreeder)
    site(lambda request: request.reply(b"", 302, Location=f"{other}/info?k={KEY}"))
    assert (cli("render", "art/r.yaml")[0] == 0, bool(cookies)) == (is_artbreeder, is_artbreeder)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda r: r.reply(b"\n<!doctype html><h1>Log in</h1>"), "login page"),
        (lambda r: r.reply(b"", 302, Location="/login"), "login page"),
        (lambda r: r.reply(b"", 401), "(401)"),
        (lambda r: r.reply(b"", 404), "(404)"),
        (lambda r: r.reply(b"", 429), "(429)"),
        (lambda r: time.sleep(0.6), "timed out"),
        (lambda r: r.reply(b'{"model": "portraits_sg2", "latent": [[1]]}'), "unknown kind"),
    ],
)
def test_a_failed_fetch_says_why_and_stores_nothing(site, cli, here, monkeypatch, answer, words):
    monkeypatch.setattr(artbreeder, "TIMEOUT", 0.5 if words == "timed out" else 10)
    site(answer)
    status, _, message = cli("render", "art/r.yaml")
    assert (status, words in message, "by hand" in message) == (1, True, True), message
    assert SECRET not in message
    assert [path.name for path in (here / "art").iterdir()] == ["r.yaml"]
