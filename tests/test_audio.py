"""Films that follow a sound."""

import av
import numpy as np
import pytest

import ganrecipe
from ganrecipe.audio.sound import CURVES
from ganrecipe.loading.work import Work
from tests.helpers.sounds import drums, frames_of, save_sound, tone, track_of
from tests.reference import difference

FILM = """
model: vista-128
grid: [[alp]]
hacks:
  -1: [{upscale: 0.25}]
  8:
    - multiply: ${{ 1 + 3 * (audio.level(release=0) > 0.5) }}
animation: {audio: song.wav, rate: 10}
"""


def sound(name, **animation):
    recipe = {"grid": [["alp"]], "animation": {"audio": str(name), **animation}}
    return Work.open(recipe).document.sound


def three_tones(rate):
    return sum(tone(hertz, n, n + 1, 4, rate) for n, hertz in enumerate([80, 1000, 8000]))


@pytest.mark.parametrize(
    ("kind", "rate", "channels"),
    [
        ("wav", 22050, 1),
        ("flac", 96000, 2),
        ("mp3", 44100, 2),
        ("m4a", 44100, 1),
        ("ogg", 48000, 2),
    ],
)
def test_each_band_hears_its_own_tone_in_any_file(here, kind, rate, channels):
    samples = [three_tones(rate), -three_tones(rate)][:channels]  # which a mono mix would cancel
    heard = sound(save_sound(f"a.{kind}", samples, rate), release=0)
    assert heard.frames in (100, 101)
    for second, name in enumerate(["bass", "mid", "treble"]):
        on = np.flatnonzero(np.array(heard.curve(name)) > 0.5)
        assert (on[0], on[-1]) == pytest.approx((25 * second, 25 * second + 25), abs=1)
        assert heard.curve(name)[25 * second + 12] > 0.9
        assert heard.curve(name)[(25 * second + 37) % 75] < 0.02
    assert heard.curve("band", 900, 1100)[37] > 0.9
    assert heard.curve("band", 2000, 3000)[37] < 0.02
    assert heard.curve("level")[90] == 0


@pytest.mark.parametrize("level", [0, 3e-5], ids=["silence", "dither"])
def test_silence_gives_zeros(here, level):
    heard = sound(save_sound("a.wav", np.random.default_rng(0).normal(0, level, 48_000)))
    assert {value for name in CURVES for value in heard.curve(name)} == {0}


def test_attack_and_release_are_time_constants(here):
    heard = sound(save_sound("a.wav", tone(1000, 1, 4, 6)), rate=100, attack=0.5, release=0.25)
    assert heard.curve("level")[150] == pytest.approx(1 - np.exp(-1), abs=0.02)
    assert heard.curve("level")[425] == pytest.approx(np.exp(-1), abs=0.02)
    assert heard.curve("level", release=1)[500] == pytest.approx(np.exp(-1), abs=0.02)


@pytest.mark.parametrize("tempo", [84, 128, 150])
def test_beats_keep_time_through_a_missing_drum_and_ignore_an_extra_one(here, tempo):
    beats = 1 + np.arange(16) * 60 / tempo
    hits = sorted([*np.delete(beats, 9), beats[4] + 20 / tempo])
    heard = sound(save_sound("a.wav", drums(hits, beats[-1] + 2)), release=0)
    assert np.flatnonzero(heard.curve("beat")) == pytest.approx(25 * beats, abs=1)
    onsets = np.array(heard.curve("onset")) > 0.4
    assert np.flatnonzero(onsets[1:] > onsets[:-1]) + 1 == pytest.approx(25 * np.array(hits), abs=1)


def test_a_steady_tone_has_no_beat(here):
    assert max(sound(save_sound("a.wav", tone(220, 0, 5, 5))).curve("beat")[10:-10]) < 0.1


def test_travel_hurries_when_the_music_is_busy_and_an_excerpt_moves_as_the_whole(here):
    save_sound("a.wav", tone(220, 0, 4, 4) / 8 + drums(np.arange(2, 4, 0.1), 4))
    whole, part = sound("a.wav"), sound("a.wav", start=2.2, duration=1)
    travel = whole.curve("travel")
    assert (travel[0], travel[-1], sorted(travel)) == (0, 1, travel)
    assert 0.02 < travel[50] < 0.25
    assert part.curve("treble") == whole.curve("treble")[55:80]
    assert part.curve("travel")[-1] == 1


@pytest.mark.parametrize("kind", ["mp4", "mov", "mkv"])
def test_the_sound_is_in_step_with_the_frames(cli, write, kind):
    save_sound("song.mp3", tone(1000, 1.32, 1.5, 2, 44100), 44100)
    changes = "--set", "animation.audio=song.mp3", "--set", "animation.start=0.5"
    assert (
        cli("render", write("a.yaml", FILM), *changes, "--frames", "3:", "-o", f"a.{kind}")[0] == 0
    )
    frames, (times, values) = frames_of(f"a.{kind}"), track_of(f"a.{kind}")
    changed = [n for n, frame in enumerate(frames) if difference(frame, frames[0]) > 60]
    assert (len(frames), changed[0]) == (12, 5)
    assert times[np.abs(values) > 0.15][0] == pytest.approx(0.52, abs=0.005)
    assert times[-1] == pytest.approx(1.2, abs=0.025)


def test_masters_have_the_drawn_pixels_and_carry_their_recipe(cli, write, here):
    save_sound("song.wav", tone(1000, 0.1, 0.3, 0.3))
    write("a.yaml", FILM + "output: {title: Dawn}")
    assert "a.mp4, out/a.mkv" in cli("render", "a.yaml", "--set", "animation.master=mkv")[2]
    drawn = np.array([ganrecipe.render("a.yaml", frame=n) for n in range(3)])
    assert difference(frames_of("out/a.mkv"), drawn) <= 1
    assert cli("render", "out/a.mkv", "--set", "animation.master=mov")[0] == 0
    assert np.abs(frames_of("out/a-again.mov") - drawn.astype(int)).mean() < 4  # of dense noise
    with av.open("out/a-again.mp4") as file:
        assert file.metadata["title"] == "Dawn"
    assert "up to date" in cli("render", "a.yaml", "--set", "animation.master=mkv")[2]
    (here / "song.wav").unlink()
    assert "the audio song.wav is missing" in cli("extract", "out/a.mkv")[2]


def test_another_sound_with_the_same_curves_is_noticed(cli, write):
    save_sound("song.wav", tone(1000, 0, 0.2, 0.2))
    assert cli("verify", write("a.yaml", FILM), "--update")[0] == cli("render", "a.yaml")[0] == 0
    save_sound("song.wav", tone(900, 0, 0.2, 0.2))
    assert "up to date" not in cli("render", "a.yaml")[2]
    assert "the audio song.wav changed" in cli("verify", "a.yaml")[2]


def test_plan_plots_the_curves(cli, write):
    save_sound("song.wav", three_tones(48_000))
    [bass] = (row for row in cli("plan", write("a.yaml", FILM))[1].splitlines() if ".bass" in row)
    assert "|████████" in bass
    assert bass.endswith(" " * 20 + "|")


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("song.wav", "none.wav", "no file"),
        ("song.wav", "empty.mp3", "is empty"),
        ("song.wav", "a.yaml", "not a sound"),
        ("song.wav", "list.m3u8", "not a sound"),
        ("rate: 10", "start: 3", "ends at 1.00 s"),
        ("rate: 10", "duration: 2", "ends at 1.00 s"),
        ("audio: song.wav", "frames: 2", "It needs a sound"),
        ("audio: song.wav", "frames: 2, start: 1", "nothing without 'audio'"),
        ("level(release=0)", "bas", "Did you mean 'bass'"),
        ("level(release=0)", "band(90, 60)", "two frequencies"),
        ("level(release=0)", "level(relase=1)", "Did you mean 'release'"),
        ("level(release=0)", "level(release=-1)", "seconds from 0"),
        ("level(release=0)", "sound", "audio has no"),
        ("level(release=0)", "__class__()", "not allowed"),
        ("grid:", "vars: {audio: 1}\ngrid:", "variable called audio"),
    ],
)
def test_bad_input_is_refused(cli, write, old, new, advice):
    save_sound("song.wav", tone(1000, 0, 1, 1))
    write("empty.mp3", "")
    write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nsong.wav\n#EXT-X-ENDLIST\n")
    status, _, message = cli("check", write("a.yaml", FILM.replace(old, new)))
    assert (status, message[:7]) == (2, "a.yaml:")
    assert advice in message


def test_a_variable_may_still_be_called_audio():
    recipe = {"model": "pocket", "vars": {"audio": {"level": 3}}, "grid": [["alp"]]}
    assert Work.open(recipe | {"seed": "${{ audio.level }}"}).plan().loaded.recipe.seed == 3


def test_check_looks_at_the_loudest_frame(cli, write):
    save_sound("song.wav", drums([3.3], 20))
    write("a.yaml", FILM.replace("multiply: ${{ 1 + 3", "dropout: ${{ 3").replace("0.5", "0.9"))
    assert "in frame 33" in cli("check", "a.yaml")[2]
