"""Painted masks, as people save them."""

import io

import numpy as np
import pytest
import pyvips
import tifffile
from PIL import Image, ImageDraw, ImageOps

import ganrecipe
from ganrecipe.errors import Invalid, UsageError
from ganrecipe.identity import hash_file
from ganrecipe.kernels.backend import Backend
from ganrecipe.maps import mask_images
from tests.helpers.examples import load_plan
from tests.reference import difference

QUARTER = np.kron([[1, 0], [0, 0]], np.ones((2, 2)))


def cover(path, size=(4, 4), memory=None):
    mask = mask_images.read_mask(path, hash_file(path), memory)
    levels = mask.reduced(size, (0, 0), Backend.choose("cpu"))
    return levels.numpy().view(np.uint16) / mask_images.WHITE


def saved(how):
    """A mask whose top left quarter is painted."""
    on = np.zeros((60, 80), bool)
    on[:30, :40] = True
    grey, options = Image.fromarray(on * np.uint8(255)), {"format": "PNG"}
    if how in ("1", "L", "RGB", "P", "RGBA"):
        image = grey.convert(how)
    elif how == "16-bit":
        image = Image.fromarray(on * np.uint16(65535))
    elif how == "16-bit, from white":
        image = Image.fromarray(~on * np.uint16(65535))
        options = {"format": "TIFF", "tiffinfo": {262: 0}}
    elif how.endswith("on clear"):
        image = Image.new("RGBA", grey.size, how.split()[0])
        image.putalpha(grey)
    elif how == "clear palette":
        image, options["transparency"] = grey.convert("P"), 0
    elif how == "EXIF":
        exif = Image.Exif()
        exif[0x0112] = 6
        image, options = (
            grey.rotate(90, expand=True),
            {"format": "JPEG", "exif": exif, "quality": 99},
        )
    elif how in ("BMP", "GIF", "WEBP"):
        image, options = grey, {"format": how, "lossless": True}
    elif how == "16-bit, clear white":
        image, options["transparency"] = Image.fromarray(~on * np.uint16(65535)), 65535
    elif how == "float":
        image, options = Image.fromarray(on * np.float32(1)), {"format": "TIFF"}
    elif how == "CMYK":
        image, options = grey.convert("CMYK"), {"format": "TIFF"}
    else:
        image = grey.resize((9000, 300), Image.NEAREST)
    image.save(file := io.BytesIO(), **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "how",
    ["1", "L", "RGB", "P", "RGBA", "16-bit", "EXIF", "CMYK", "huge", "clear palette", "float"]
    + ["16-bit, from white", "16-bit, clear white", "BMP", "GIF", "WEBP"]
    + [f"{colour} on clear" for colour in ("black", "white", "red")],
)
def test_masks_as_people_save_them(tmp_path, how):
    (tmp_path / "m[1].x").write_bytes(saved(how))
    np.testing.assert_allclose(cover(tmp_path / "m[1].x"), QUARTER, atol=0.01)


@pytest.mark.parametrize(
    ("kind", "samples"),
    [
        ("minisblack", np.uint16([[[65535, 65535], [0, 65535], [32768, 65535], [65535, 0]]])),
        ("rgb", np.float32([[[1] * 3, [0] * 3, [0.5] * 3, [-1] * 3]])),
        ("cielab", np.uint8([[[255, 0, 0], [0, 0, 0], [136, 0, 0], [0, 0, 0]]])),
        ("cielab", np.uint16([[[65535, 0, 0], [0, 0, 0], [35000, 0, 0], [0, 0, 0]]])),
    ],
)
def test_uncommon_tiffs(tmp_path, kind, samples):
    alpha = {"extrasamples": ["unassalpha"]} if samples.shape[2] == 2 else {}
    tifffile.imwrite(tmp_path / "m.tif", samples, photometric=kind, **alpha)
    np.testing.assert_allclose(cover(tmp_path / "m.tif", (4, 1)), [[1, 0, 0.5, 0]], atol=0.01)


@pytest.mark.parametrize(
    "pixels",
    [
        [(255, 255), (35, 255), (35, 255), (0, 0)],
        [(255, 102), (0, 102), (0, 102), (0, 102)],
        [(102, 255), (0, 255), (0, 255), (0, 0)],
        [(102, 255), (102, 255), (102, 255), (102, 255)],
    ],
    ids=["charcoal with a clear margin", "40% opaque", "one clear pixel", "plain grey"],
)
def test_a_mask_is_laid_over_black(tmp_path, pixels):
    Image.fromarray(np.uint8([pixels])).save(tmp_path / "m.png")
    expected = [[grey * alpha / 255**2 for grey, alpha in pixels]]
    np.testing.assert_allclose(cover(tmp_path / "m.png", (4, 1)), expected, atol=0.003)


def test_a_mask_with_no_known_white_is_refused(tmp_path):
    Image.new("I", (4, 4), 255).save(tmp_path / "m.tif")
    with pytest.raises(Invalid, match="which value is white"):
        cover(tmp_path / "m.tif")


def test_a_cut_off_mask_is_refused(tmp_path):
    Image.effect_noise((300, 300), 90).save(tmp_path / "m.png")
    (tmp_path / "m.png").write_bytes((tmp_path / "m.png").read_bytes()[:20_000])
    with pytest.raises(Invalid, match="damaged"):
        cover(tmp_path / "m.png")


def test_a_mask_that_cannot_stream_counts_against_the_memory(tmp_path):
    for name, interlace in ("plain.png", False), ("interlaced.png", True):
        pyvips.Image.black(5000, 4000).pngsave(str(tmp_path / name), interlace=interlace)
    assert not cover(tmp_path / "plain.png", memory=470 * 10**6).any()
    with pytest.raises(UsageError, match="least that will do"):
        cover(tmp_path / "interlaced.png", memory=470 * 10**6)


def test_each_of_many_masks_is_decoded_once(here, monkeypatch):
    real, decoded = mask_images._decode, []
    monkeypatch.setattr(mask_images, "_decode", lambda *a: decoded.append(a[0]) or real(*a))
    for number in range(7):
        Image.new("L", (9, 9), 50 + number).save(f"{number}.png")
    chain = [{"noise": {"amount": "${{ t }}", "mask": f"{number}.png"}} for number in range(7)]
    recipe = {"model": "vista-128", "grid": [["alp"]], "hacks": {"2..4": chain}}
    assert load_plan(recipe).loaded.mask_areas == (81,) * 7
    decoded.clear()
    ganrecipe.save(recipe | {"animation": {"frames": 3}}, "f.gif")
    assert len(decoded) == len(set(decoded)) > 4


def test_a_painted_mask_decides_the_class(here, deep):
    (here / "m.png").write_bytes(saved("RGB"))

    def draw(mask):
        hacks = {0: [{"condition": {"class": "volcano", "mask": mask}}]}
        return ganrecipe.render({"grid": [["lakeside"]], "hacks": hacks}, deep()[0])

    assert difference(draw("m.png"), draw({"rectangle": [0, 0, 0.5, 0.5], "feather": 0})) < 60
    assert difference(draw("m.png"), draw({"image": "m.png", "invert": True})) > 100


def acted(mask, grid=(("alp",),), hacks=None, **output):
    """Where a mask lets the last layer be changed, as an image of black and white."""
    recipe = {"model": "vista-128", "grid": list(map(list, grid)), "output": output}
    chains = [[], [{"add": {"amount": 30, "mask": mask}}]]
    plain, bent = (ganrecipe.render(recipe | {"hacks": (hacks or {}) | {8: c}}) for c in chains)
    return Image.fromarray(np.abs(np.asarray(plain, int) - np.asarray(bent)).max(2) > 25)


@pytest.mark.parametrize("fit", ["stretch", "cover", "contain"])
@pytest.mark.parametrize(
    ("grid", "hacks", "size"),
    [
        ([["alp"]], {}, [60, 128]),
        ([["alp", "hay"]], {}, [150, 128]),
        ([["alp"] * 2], {1: ["fuse"]}, [400, 120]),
    ],
)
def test_a_mask_lands_on_the_paper_where_it_was_drawn(here, fit, grid, hacks, size):
    logo = Image.new("L", (300, 200))
    ImageDraw.Draw(logo).ellipse((110, 50, 230, 170), "white")
    logo.save("logo.png")
    place = {"stretch": Image.Image.resize, "cover": ImageOps.fit, "contain": ImageOps.pad}[fit]
    found = acted({"image": "logo.png", "fit": fit, "over": "paper"}, grid, hacks, size=size)
    wanted = place(logo, tuple(size)).point(lambda level: 255 * (level > 127))
    assert np.abs(np.subtract(found.getbbox(), wanted.getbbox())).max() <= 5


def test_levels_choose_the_shades_that_act(here):
    Image.linear_gradient("L").save("ramp.png")
    assert acted({"image": "ramp.png", "levels": [0.5, 0.51]}).getbbox()[1] in range(62, 67)
    assert acted({"image": "ramp.png", "levels": [0.26, 0.25]}).getbbox()[3] in range(31, 36)
