"""Scenes of things that people build, by ImageNet class."""

from dataclasses import replace

from tools.build_pocket.props import (
    DRIFT,
    ROLL,
    SUBJECT,
    cloud,
    hill,
    pines,
    ridge,
    rugged,
    water,
    wave,
    waves,
)
from tools.build_pocket.shapes import (
    BLOCKS,
    LOBES,
    SINE,
    Cut,
    Cutout,
    Grain,
    Motion,
    Point,
    Scene,
    Sun,
    below,
    between,
    both,
    bulb,
    curve,
    dome,
    level_ends,
    line,
    oval,
    over,
    peaks,
    right_of,
    rows,
    spindle,
    tent,
    twins,
    under,
    zigzag,
)


def stone_wall() -> Scene:
    lie = Motion(swell=40, subject=(0, 24))
    slope = (None, wave(-12, 2, 8, 6))

    def course(colour: str, y: float, height: float, joints: Point, seed: int) -> Cutout:
        stones = Cut(line(), dome(height, 16).raised(-4), grain=joints)
        bed = Cut(level_ends(rugged(seed, 7, 11)), tent(height - 7))
        return Cutout(colour, (256, y), both(stones, bed), replace(lie, own=(90, 0)), warp=slope)

    return Scene(
        sky=("#78c0cc", "#faf4d4"),
        horizon=210,
        sun=Sun("#fffbe6", (340, 84), 32, "#f0f0d8"),
        cutouts=[
            hill("#9cc4a8", 186, 36, -6, 4, 30),
            hill("#7ca85c", 222, -14, 26, 6, -16),
            Cutout("#4c4650", (256, 282), under(0), lie, warp=slope),
            course("#cfc4ac", 282, 24, (0, 20), 1),
            course("#a09c94", 329, 25, (19, 2), 2),
            course("#bca888", 379, 27, (1, 20), 3),
            course("#84848a", 433, 29, (20, 0), 4),
            Cutout("#35683f", (256, 462), under(0).rippled(7, 7), ROLL),
        ],
        haze=("#9cbca0", "#b4cca8"),
        grains=(Grain(118, 0, LOBES), Grain(84, 0, LOBES, (214, 256))),
        grain_motion=Motion(own=(100, 0), meander=30),
    )


def cliff_dwelling() -> Scene:
    at, moves = (256, 400), Motion(subject=(70, 26))
    towers = Cut(level_ends(zigzag(-200, 66, 7, -26, 40)), line(), rest=-20)
    tower_tops = below("-70,102 -64,146 64,146 70,102")
    houses = both(spindle("0,190 1,190"), under(-50))
    windows = both(rows(line(0, -5)).rippled(8), rows(line(0, -3)).rippled(0, 8))
    rim = below("-330,4 -180,26 -60,16 90,30 330,0")
    strata = rows("-300,-20 -270,12 -240,-16 -215,10 -190,-20")
    return Scene(
        sky=("#3f9ab0", "#cfe8d8"),
        horizon=100,
        sun=Sun("#fff6d8", (330, 56), 22, "#a8d8d4", reach=130, motion=Motion(sun=(120, 12))),
        cutouts=[
            Cutout("#dc8348", (256, 112), rim, DRIFT),
            Cutout(
                "#c4663c",
                at,
                strata,
                Motion(subject=(0, 26), sway=30),
                on=1,
                warp=(None, wave(-24, 14, 14, -24)),
            ),
            Cutout("#4e2430", at, oval(246, 215, (0, 4)), moves),
            Cutout("#f0b878", at, both(towers, tower_tops), moves, on=1),
            Cutout("#4e2430", at, windows, moves, on=1),
            Cutout("#fbd9a0", at, houses, moves),
            Cutout("#6a3034", (256, 400), both(windows.first, between(-34, -12)), moves, on=1),
            Cutout("#b85a38", at, under(0), Motion(subject=(0, 26))),
            Cutout("#7c3430", (256, 474), peaks(rugged(6, 48, 11)), DRIFT, haze=True),
        ],
        haze=("#b85a38", "#cc7444"),
        haze_reach=40,
        grains=(Grain(44, 0, SINE, (278, 256)), Grain(44, 90, SINE, (256, 280))),
        grain_motion=moves,
    )


def beacon() -> Scene:
    at, moves = (236, 150), Motion(sun=(130, 24))
    beams = Cut(curve("-100,17 0,-2 100,17"), tent(0), rest=-10)
    tower = both(spindle("20,25 240,46"), under(22))
    bands = rows("20,-30 82,22 126,-22 170,22 214,-22 258,22")
    roof = both(spindle("-64,-2 -18,38"), over(-18))
    rock = peaks("-330,-70 -90,14 -60,8 50,22 110,-14 150,0 260,-70")
    return Scene(
        sky=("#141f4a", "#4a7aa0"),
        horizon=390,
        sun=Sun("#fff2b0", at, 27, "#8894a4", reach=210, motion=moves),
        cutouts=[
            Cutout("#e8dca8", at, beams, moves),
            water("#1c3a64", 388),
            Cutout("#f8f0e0", at, tower, moves),
            Cutout("#d8443c", at, bands, moves, on=1),
            Cutout("#d8443c", at, roof, moves),
            Cutout("#141a38", at, both(spindle("0,42 1,42"), between(14, 34)), moves),
            Cutout("#141a38", (236, 380), rock, moves),
            waves("#2f6088", 424, 12),
            waves("#1a3c64", 458, 14),
        ],
        grains=(Grain(120), Grain(26, 90)),
    )


def viaduct() -> Scene:
    at, moves = (256, 234), Motion(subject=(100, 40))
    arches = Cut(line(), level_ends("0,50 26,26 50,2 68,-10 90,-14 260,-11"), grain=(-26, 0))
    train = both(spindle("-34,104 0,124"), between(-32, 3))
    windows = both(rows(line(0, 2)).rippled(0, 8), between(-27, -8))
    journey = Motion(subject=(100, 40), sun=(-110, 0))
    return Scene(
        sky=("#f2b880", "#fdf0d0"),
        horizon=300,
        sun=Sun("#fffaec", (340, 130), 50, "#fde4b4"),
        cutouts=[
            ridge("#dcb8a0", 236, 110, 12, haze=False),
            ridge("#a8a090", 356, 70, 7),
            cloud("#fffaf0", (140, 120), 100, 40),
            Cutout("#27484c", at, train, journey),
            Cutout("#fde4a0", at, windows, journey, on=1),
            Cutout("#a8483a", at, both(arches, under(0)), moves),
            Cutout("#7c3234", at, between(-3, 13), moves),
            Cutout("#56785c", (256, 420), under(0), ROLL, warp=(None, wave(70, -24, -24, 50))),
            Cutout("#24484a", (256, 466), under(0), ROLL, warp=(None, wave(10, -10, 10, 60))),
        ],
        haze=("#a8a090", "#c8bca4"),
        haze_reach=80,
        grains=(Grain(104, 0, LOBES), Grain(30)),
        grain_motion=moves,
    )


def castle() -> Scene:
    at = (256, 360)
    wall = both(spindle("0,110 1,110"), under(-74).rippled(7))
    return Scene(
        sky=("#5a4a94", "#fcc4a0"),
        horizon=350,
        sun=Sun("#fff0d0", (320, 170), 74, "#fcc0a8", motion=Motion(sun=(80, 45))),
        cutouts=[
            ridge("#c48ca8", 380, 100, 5, haze=False),
            Cutout("#54407c", at, both(spindle("0,34 1,34"), under(-176)), SUBJECT),
            Cutout("#c8485c", at, both(spindle("-274,-4 -170,46"), over(-170)), SUBJECT),
            Cutout("#45366e", at, wall, SUBJECT),
            Cutout("#372c60", at, both(twins("0,25 1,25", 104), under(-116)), SUBJECT),
            Cutout("#c8485c", at, both(twins("-192,-2 -110,36", 104), over(-110)), SUBJECT),
            Cutout("#fcc878", at, bulb(22, "-62,-1 -40,.6 -20,1 20,1"), SUBJECT),
            Cutout(
                "#2c2858", at, below("-380,-110 -230,-60 -140,0 140,0 240,-70 380,-110"), SUBJECT
            ),
            pines("#16183c", (40, 350), (80, 392), (130, 420), (392, 424), (430, 392), (468, 346)),
        ],
        grains=(Grain(36, 0, BLOCKS), Grain(26, 90)),
        grain_motion=SUBJECT,
    )


def mosque() -> Scene:
    at = (256, 405)
    onion = spindle("-276,0 -244,14 -204,70 -176,86 -146,88 -118,78 -96,60")
    arcade = Cut(line(), level_ends("-84,-22 -60,-6 -40,1"), grain=(14, 0))
    return Scene(
        sky=("#10305c", "#58b0b0"),
        horizon=400,
        sun=Sun("#fdf0c0", (350, 96), 30, "#4880a0", reach=180),
        cutouts=[
            ridge("#3c8c9c", 410, 70, 10, haze=False),
            Cutout("#f0b848", at, both(onion, over(-90)), SUBJECT),
            Cutout("#d8923c", at, right_of("-270,0 -240,6 -200,36 -156,48 -100,36"), SUBJECT, on=1),
            Cutout("#f8ecd4", at, both(twins("-220,13 0,18", 164), under(-216)), SUBJECT),
            Cutout("#f0b848", at, both(twins("-276,2 -208,23", 164), over(-208)), SUBJECT),
            Cutout("#f8ecd4", at, both(spindle("0,130 1,130"), under(-104)), SUBJECT),
            Cutout("#1c5474", at, arcade, SUBJECT, on=1),
            Cutout("#14405f", at, under(0), SUBJECT),
            Cutout(
                "#58a0a8",
                (256, 408),
                both(spindle("0,50 100,-30").rippled(0, 110), between(0, 76)),
                SUBJECT,
            ),
        ],
        grains=(Grain(52), Grain(26, 90)),
        grain_motion=SUBJECT,
    )


def barn() -> Scene:
    at = (236, 356)
    gambrel = Cut(curve("-104,70 -66,138 0,172 66,138 104,70"), line(1), rest=-40)
    roof = replace(gambrel, down=line(1, 16))
    furrows = rows(line()).rippled(10)
    return Scene(
        sky=("#58b0cc", "#f8f4d4"),
        horizon=320,
        sun=Sun("#fffbe4", (370, 96), 34, "#d8ece4"),
        cutouts=[
            cloud("#ffffff", (120, 130), 110, 50),
            hill("#8cb88c", 306, 30, -10, 6, 40),
            Cutout(
                "#b8c4c8",
                at,
                Cut(dome(30, 50, 136), level_ends("-190,-110 -166,-26 -136,0"), -30),
                SUBJECT,
            ),
            Cutout("#fdf6e8", at, both(roof, over(-68)), SUBJECT),
            Cutout("#c43c34", at, both(gambrel, spindle("0,92 1,92")), SUBJECT),
            Cutout("#5c2028", at, both(spindle("0,36 1,36"), under(-84)), SUBJECT),
            Cutout(
                "#ecc050", at, under(0), replace(SUBJECT, sway=14), warp=(None, wave(0, 8, 2, -8))
            ),
            Cutout("#d09c34", at, furrows, on=1),
            hill("#4c7c48", 458, -4, -10, 4, 14),
        ],
        grains=(Grain(40, warp=lambda x, y: x * (150 - 420 * y)), Grain(26, 90)),
    )


def obelisk() -> Scene:
    at = (200, 420)
    shaft = both(spindle("-290,22 0,38"), Cut(curve("-1,324.5 0,326 1,324.5"), line(1), rest=200))
    skyline = "-160,-40 -20,96 70,12 130,66 240,-40"
    faces = Cut(curve("-120,-100 30,50 110,-20 200,70"), curve("-96,0 -12,-14 30,10"), rest=-40)
    pyramids = Cutout("#f0b070", (340, 350), peaks(skyline), Motion(own=(0, 0), sun=(-60, 0)))
    return Scene(
        sky=("#e06a58", "#fde0a0"),
        horizon=340,
        sun=Sun("#fff6d8", (350, 150), 48, "#fcd098"),
        cutouts=[
            pyramids,
            replace(pyramids, colour="#c87858", shape=faces, on=1),
            hill("#e89c58", 356, 10, -10, 14, -4),
            hill("#d07a48", 396, -14, 24, -16, 20),
            Cutout("#fbe4b4", at, shaft, SUBJECT),
            Cutout("#8c4048", at, right_of("-320,0 0,8"), SUBJECT, on=1),
            Cutout(
                "#a8523f",
                at,
                under(0),
                replace(SUBJECT, sway=20),
                warp=(None, wave(20, 14, -30, -10)),
            ),
            hill("#642c3c", 466, -20, -10, 36, 10),
        ],
        haze=("#d07a48", "#e09458"),
    )


BUILDINGS = {
    425: barn,
    437: beacon,
    483: castle,
    500: cliff_dwelling,
    668: mosque,
    682: obelisk,
    825: stone_wall,
    888: viaduct,
}
