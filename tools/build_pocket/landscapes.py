"""Scenes of land and water, by ImageNet class."""

from dataclasses import replace

from tools.build_pocket.props import (
    DRIFT,
    ROLL,
    SUBJECT,
    bend,
    cloud,
    glitter,
    hill,
    pines,
    ribbon,
    ridge,
    rugged,
    shadows,
    water,
    wave,
    waves,
)
from tools.build_pocket.shapes import (
    LOBES,
    Cut,
    Cutout,
    Grain,
    Motion,
    Point,
    Scene,
    Sun,
    below,
    both,
    bulb,
    curve,
    fringe,
    left_of,
    level_ends,
    line,
    oval,
    over,
    peaks,
    right_of,
    spindle,
    under,
)


def valley() -> Scene:
    axis = Motion(subject=(100, 0), sway=38)
    river = ribbon("-30,40 14,-16 44,34 84,-44 140,52 230,-40", line(0.22, 3))
    far = below("-380,150 -250,132 -170,80 -110,70 10,-12 120,56 190,68 270,124 380,136")
    right = below("-120,-170 30,-12 110,36 220,84 380,110")
    left = below("-380,170 -250,124 -140,50 -60,-20 40,-170")
    return Scene(
        sky=("#6fbcc0", "#fdf0c4"),
        horizon=230,
        sun=Sun("#f8a850", (300, 140), 36, "#f4e8b8"),
        cutouts=[
            cloud("#fdf8e4", (184, 124), 90, 38),
            ridge("#9cc4c0", 258, 92, 3, haze=False),
            Cutout("#5c9fa0", (256, 296), far, axis),
            Cutout("#b4cc6c", (256, 300), under(0), haze=True),
            Cutout("#f0f8e4", (256, 296), river, Motion(subject=(100, 0), meander=25), on=1),
            Cutout("#64a060", (256, 385), right, axis, haze=True),
            Cutout("#2f7a5c", (256, 425), fringe(left, 13), axis),
            pines("#123f3e", (40, 340), (78, 384), (128, 420), (396, 404), (438, 316), (478, 366)),
        ],
        haze=("#5c9fa0", "#8cbeb0"),
        haze_reach=80,
    )


def alp() -> Scene:
    skyline = "-400,20 -300,120 -215,62 -140,150 -85,112 0,232 95,104 160,158 250,56 320,110 400,20"
    moves = Motion(subject=(130, 14), swell=52)
    massif = Cutout("#fdf3ea", (256, 324), peaks(skyline), moves)
    snowline = below(
        "-330,80 -270,40 -210,84 -150,44 -95,104 -40,58 10,116 65,52 130,98 190,44 250,80"
    )
    return Scene(
        sky=("#2c5aa0", "#fbcfc4"),
        horizon=280,
        sun=Sun("#fff4dc", (160, 100), 27, "#a4acd4", reach=190, motion=Motion(sun=(70, 30))),
        cutouts=[
            ridge("#c4b4d8", 310, 120, 8, haze=False),
            massif,
            shadows("#a4b4e0", massif, skyline),
            Cutout("#4d639e", (256, 325), snowline, replace(moves, swell=24, sway=18), on=2),
            ridge("#38568e", 385, 62, 2),
            hill("#2c5084", 396, 24, -14, -5, 30),
            hill("#1b3a66", 412, -6, 14, -10, 6, trees=17),
            Cutout("#e8eef8", (256, 458), under(0), ROLL, warp=(None, wave(-15, 20, 5, -25))),
            pines("#0f2448", (44, 330), (84, 376), (136, 412), (392, 414), (430, 380), (470, 336)),
        ],
        haze=("#4d639e", "#8490c4"),
        haze_reach=80,
    )


def seashore() -> Scene:
    tide = Motion(subject=(110, 14), swell=40)
    edge = below("-400,8 -290,-12 -170,14 -50,-14 80,14 210,-12 330,12")

    def surf(colour: str, y: float, foam: float) -> Cutout:
        return Cutout(colour, (256, y), edge.rippled(foam), tide, turn=-9)

    headland = peaks("-420,-10 -210,74 -150,40 -105,50 0,-14 150,-10 420,-14")
    return Scene(
        sky=("#f08f80", "#fde3a7"),
        horizon=250,
        sun=Sun("#fffbe6", (300, 176), 52, "#ffe9b0", motion=Motion(sun=(150, 60))),
        cutouts=[
            cloud("#fcd9c4", (190, 124), 100, 44),
            Cutout("#8a6f94", (256, 252), headland, Motion(own=(110, 0))),
            water("#1a748f", 252),
            Cutout("#33a6aa", (256, 345), under(0), Motion(swell=20, sway=16), haze=True, turn=-4),
            glitter("#ffeab8", 300, 252, 52, 130),
            surf("#fdfaf0", 394, 6),
            Cutout("#8fd8c8", (256, 408), edge, tide, turn=-9),
            surf("#fdfaf0", 438, 4),
            Cutout("#f0c68c", (256, 449), edge, tide, turn=-9),
        ],
        haze=("#1a748f", "#2c94a2"),
        haze_reach=90,
        grains=(Grain(52, -9, LOBES), Grain(24, 90)),
    )


def lakeside() -> Scene:
    hills = peaks("-400,10 -290,92 -200,44 -110,118 10,22 110,74 170,46 250,104 400,10")
    first, second = (replace(cut, down=line(-1.1)) for cut in (hills.first, hills.second))
    reflection = both(first.rippled(0, 2), second.rippled(0, 2))
    shore = Cut(
        level_ends("-330,44 -130,30 -50,-30 90,-30 160,28 330,44"), curve("-1,-1 0,0 1,-1.6")
    )
    shift = Motion(subject=(130, 0), swell=34)
    return Scene(
        sky=("#4b4a8f", "#fbbf96"),
        horizon=270,
        sun=Sun("#fff1d0", (266, 140), 34, "#fbc4a4"),
        cutouts=[
            ridge("#cf92a8", 270, 90, 14, haze=False),
            Cutout("#74589a", (256, 292), hills, shift),
            Cutout("#f2b09c", (256, 292), under(0), haze=True),
            Cutout("#a878a8", (256, 292), reflection, replace(shift, swell=-34), on=1),
            glitter("#ffefd0", 266, 340, 40, 130),
            Cutout("#3d3870", (256, 294), fringe(shore, 16), Motion(own=(80, 0))),
            Cutout("#4a4080", (256, 474), under(0), ROLL, warp=(None, wave(50, -10, -30, 20))),
            pines("#1b1c44", (44, 262), (88, 336), (146, 410), (400, 412), (438, 376), (474, 316)),
        ],
        haze=("#74589a", "#a070a4"),
        haze_reach=90,
    )


def volcano() -> Scene:
    at = (256, 400)
    slopes = below("-310,-10 -175,56 -85,142 0,262 85,142 175,56 310,-10")
    crater = Cut(curve("-60,204 0,192 60,204"), line(1), rest=200)
    plume = spindle("-420,104 -330,76 -250,36 -190,24 -150,-30")
    flows = "-110,-190 -62,-84 -38,-166 -8,-42 22,-160 56,-96 110,-190"
    shade = right_of("-200,16 -150,40 -110,30 -50,86 30,110")
    drifting = (bend(64, -8, 0, 0), None)
    return Scene(
        sky=("#231a45", "#ee7348"),
        horizon=390,
        sun=Sun("#ffdfa8", (130, 140), 28, "#a8506a", reach=190),
        cutouts=[
            Cutout("#dc8a84", at, plume.rippled(0, 15), SUBJECT, warp=drifting),
            ridge("#b8464c", 400, 84, 4, haze=False),
            Cutout("#5c2648", at, both(slopes, crater), SUBJECT),
            Cutout("#3f1b40", at, shade, SUBJECT, on=1),
            Cutout("#ffa53c", at, Cut(level_ends(flows), line(-1), -200), SUBJECT, on=2),
            ridge("#35183a", 432, 52, 9),
            hill("#f0582e", 446, 12, -14, 16, -6),
            Cutout("#170f28", (256, 484), peaks(rugged(17, 44, 13)), DRIFT),
        ],
        haze=("#5c2648", "#a03a48"),
        haze_reach=70,
        grains=(Grain(44), Grain(58, 90, LOBES)),
        grain_motion=SUBJECT,
    )


def cliff() -> Scene:
    at, moves = (225, 170), Motion(subject=(110, 44))
    face = left_of("0,6 44,-14 104,14 150,4 215,44 250,40 310,90")
    top = below("-300,34 -140,26 60,-10")
    gullies = Cut(
        level_ends("-340,-30 -280,24 -225,-34 -160,26 -95,-34 10,60"),
        curve("0,-22 60,-8 130,-10 300,14"),
        -30,
    )
    turf = Cut(curve("-300,-8 -140,-2 60,22"), line(-1))
    far = both(
        left_of("0,0 30,-4 50,14 90,30"),
        Cut(curve("-200,26 -90,20 20,-4"), curve("0,0 40,40 41,36")),
    )
    return Scene(
        sky=("#3f8fc4", "#eef5e4"),
        horizon=310,
        sun=Sun("#fffcea", (370, 100), 32, "#c8e6ee", motion=Motion(sun=(80, 50))),
        cutouts=[
            cloud("#ffffff", (380, 208), 96, 50),
            Cutout("#a0c0d0", (370, 262), far, Motion(subject=(60, 0), own=(40, 0))),
            water("#1c6ea0", 312),
            Cutout("#fbeed4", at, both(face, top), moves),
            Cutout("#d8bc9c", at, gullies, moves, on=1, warp=(bend(0, 0, 14, 40), None)),
            Cutout("#56985a", at, turf.rippled(-3), moves, on=2),
            Cutout("#f4fbf8", (256, 420), under(0).rippled(7), Motion(swell=26)),
            Cutout("#2492b0", (256, 436), under(0).rippled(-6), Motion(swell=26)),
            Cutout("#12587f", (256, 464), under(0).rippled(-6), Motion(swell=16, sway=10)),
        ],
        grains=(Grain(58, 0, LOBES), Grain(26, 90)),
    )


def sandbar() -> Scene:
    def spit(colour: str, spread: float) -> Cutout:
        widths = line(0.4 + spread / 260, spread * 0.5 + 2)
        path = "-40,70 16,130 50,96 120,-20 164,-30 300,60"
        return Cutout(
            colour, (226, 222), ribbon(path, widths), Motion(subject=(110, 0), meander=70)
        )

    def shallows(colour: str, spread: float) -> Cutout:
        return replace(spit(colour, spread), on=1 + (spread < 100))

    return Scene(
        sky=("#4fb0d6", "#f4f6dc"),
        horizon=190,
        sun=Sun("#fffdf0", (160, 84), 28, "#c8ecee", reach=180),
        cutouts=[
            cloud("#ffffff", (330, 140), 110, 56),
            Cutout("#4f9a9c", (256, 190), peaks("-300,-12 -170,30 -120,12 -85,20 0,-12"), DRIFT),
            water("#14789e", 190),
            Cutout("#1c9cb4", (256, 212), under(0), Motion(sway=10), haze=True),
            shallows("#3cc0c0", 150),
            shallows("#92e0cf", 56),
            spit("#ffffff", -4),
            spit("#f6dca6", -20),
        ],
        haze=("#14789e", "#1884a6"),
        haze_reach=25,
    )


def promontory() -> Scene:
    def cape(colour: str, at: Point, size: float) -> Cutout:
        top = curve("-60,-30 10,44 60,52 120,92 200,100 300,140 480,150").scaled(size, size)
        shape = both(below(top), over(0, 0.05))
        return Cutout(colour, at, shape, Motion(own=(70, 0), subject=(40, 0)))

    return Scene(
        sky=("#e8b04a", "#fcefc8"),
        horizon=250,
        sun=Sun("#dc4a32", (196, 160), 56, "#fbd898"),
        cutouts=[
            cloud("#fdf3d8", (330, 100), 110, 40),
            cape("#b8c8a8", (250, 262), 0.55),
            water("#7cb4ac", 250),
            Cutout("#5ca0a4", (256, 320), under(0), Motion(sway=14), haze=True),
            glitter("#f8b884", 196, 250, 50, 190),
            cape("#4f8484", (270, 326), 0.85),
            cape("#27535f", (215, 392), 1.1),
            waves("#3a8490", 424, 12),
            waves("#1f5c70", 456, 14),
        ],
        haze=("#7cb4ac", "#6caaa8"),
        grains=(Grain(130), Grain(24, 90)),
    )


def geyser() -> Scene:
    at, moves = (256, 404), Motion(subject=(120, 0), meander=34, zoom=0.14)
    steam = bulb(104, "-380,-.5 -345,.4 -305,.85 -260,.9 -200,.5 -120,.22 0,-.1")
    jet = bulb(56, "-325,-.6 -300,.5 -265,1 -210,.6 -120,.3 0,.14").rippled(0, 5)
    mound = below("-300,-16 -120,2 -40,30 40,30 120,2 300,-16")

    def pool(colour: str, size: float) -> Cutout:
        return Cutout(
            colour, (256, 446), oval(size, size * 0.16), Motion(subject=(60, 0), swell=12)
        )

    return Scene(
        sky=("#1f5f86", "#b4dcd0"),
        horizon=370,
        sun=Sun("#fdf4d4", (110, 120), 26, "#6facbc", reach=170),
        cutouts=[
            ridge("#62a0a8", 336, 84, 6, haze=False),
            hill("#24596a", 346, 20, -8, -4, 26, trees=18),
            Cutout("#bfe0e2", at, steam.rippled(0, 7), moves, warp=(bend(36, 0, 0, 0), None)),
            Cutout("#ffffff", at, jet, moves),
            Cutout("#efd9b0", at, mound, Motion(subject=(120, 0))),
            pool("#e0823c", 230),
            pool("#f4cf5c", 180),
            pool("#2ba6b4", 135),
        ],
        grains=(Grain(44), Grain(62, 90, LOBES)),
        grain_motion=moves,
    )


LANDSCAPES = {
    970: alp,
    972: cliff,
    974: geyser,
    975: lakeside,
    976: promontory,
    977: sandbar,
    978: seashore,
    979: valley,
    980: volcano,
}
