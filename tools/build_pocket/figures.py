"""Scenes with one creature, plant or craft in them, by ImageNet class."""

from tools.build_pocket.props import DRIFT, bend, cloud, hill, ridge, rugged, water, waves
from tools.build_pocket.shapes import (
    SINE,
    Cut,
    Cutout,
    Grain,
    Motion,
    Scene,
    Sun,
    between,
    both,
    bulb,
    curve,
    dome,
    either,
    left_of,
    level_ends,
    line,
    oval,
    over,
    pair,
    peaks,
    right_of,
    rows,
    spindle,
    tent,
    two_domes,
    under,
    zigzag,
)


def balloon() -> Scene:
    at, moves = (246, 178), Motion(subject=(100, 44), zoom=0.2)
    fullness = curve("-126,-.42 -90,.31 -54,.79 -18,1.01 18,.99 56,.74 100,.3 138,.06 170,-.05")

    def gore(colour: str, width: float, on: int) -> Cutout:
        return Cutout(colour, at, both(bulb(width, fullness), over(136)), moves, on=on)

    distant = both(bulb(34, fullness.scaled(0.32, 1).raised(0.06)), over(46))
    return Scene(
        sky=("#48b0c4", "#fdf2c8"),
        horizon=400,
        sun=Sun("#fffbe8", (150, 340), 36, "#fdeab8"),
        cutouts=[
            cloud("#fffaf0", (380, 290), 120, 52),
            Cutout("#e88468", (430, 130), distant, Motion(subject=(80, 0), sun=(0, 90))),
            ridge("#8cbcb4", 430, 70, 13, haze=False),
            hill("#4c8c88", 442, 16, -12, 20, -4),
            hill("#245c64", 470, -8, 18, -12, 14),
            gore("#dc4438", 106, 0),
            gore("#fdf0d4", 72, 1),
            gore("#f0a030", 30, 2),
            Cutout("#6c3c30", at, both(spindle("146,19 176,15"), between(147, 176)), moves),
        ],
        haze=("#4c8c88", "#70a89c"),
        haze_reach=40,
    )


def schooner() -> Scene:
    at, moves = (256, 356), Motion(subject=(64, 14), zoom=0.16)

    def sail(colour: str, luff: str, leech: str) -> Cutout:
        return Cutout(colour, at, both(left_of(luff), right_of(leech)), moves)

    jib = both(right_of("-230,58 -20,62"), left_of("-226,56 -120,122 -24,158 40,100"))
    hull = both(spindle("-16,184 10,164 40,126"), Cut(curve("-170,12 0,0 170,18"), line(1)))
    return Scene(
        sky=("#e8a068", "#f8dcb0"),
        horizon=340,
        sun=Sun("#dc5038", (300, 190), 100, "#f8c088", reach=260, motion=Motion(sun=(70, 45))),
        cutouts=[
            cloud("#fce4c0", (100, 130), 100, 40),
            water("#4c98a4", 338),
            sail("#fffaf0", "-280,-44 0,-40", "-280,-40 -200,-104 -110,-138 -20,-150 40,-110"),
            sail("#fbefd8", "-250,50 0,52", "-250,54 -180,4 -100,-22 0,-32"),
            Cutout("#fffaf0", at, jib, moves),
            Cutout("#2c2c48", at, hull, moves),
            waves("#2c7890", 386, 12),
            waves("#1c5878", 422, 14),
            waves("#143c5c", 458, 16),
        ],
        grains=(Grain(130), Grain(26, 90)),
    )


def frog() -> Scene:
    at, moves = (256, 300), Motion(subject=(70, 36), zoom=0.18)
    notch = Cut(line(-0.24), curve("40,66 92,14 144,66"), rest=0)
    smile = Cut(dome(90, 26).scaled(1, -1), line(1, 52), rest=0)
    return Scene(
        sky=("#3f9ca0", "#123c5c"),
        horizon=480,
        sun=Sun("#fdf4cc", (340, 104), 36, "#78bcb0"),
        cutouts=[
            Cutout(
                "#74c08c", (250, 200), pair(66, 24, 150), Motion(own=(90, 0), sun=(0, 60)), turn=-8
            ),
            Cutout("#38a070", at, both(oval(205, 66, (0, 84)), notch), moves),
            Cutout("#78b83c", at, either(pair(46, 50, 84, 42), pair(58, 18, 92, 90)), moves),
            Cutout("#a4d44c", at, oval(76, 84, (0, 16)), moves),
            Cutout("#f4f0b8", at, oval(48, 60, (0, 34)), moves),
            Cutout("#a4d44c", at, either(oval(92, 54, (0, -52)), pair(33, 33, 52, -102)), moves),
            Cutout("#f4f0b8", at, both(smile, oval(82, 48, (0, -50))), moves),
            Cutout("#fffbe8", at, pair(23, 23, 52, -104), moves),
            Cutout("#1c2c30", at, pair(16, 14, 52, -104), moves),
        ],
    )


def daisy() -> Scene:
    at, moves = (256, 206), Motion(subject=(80, 44))
    across = pair(66, 19, 92)
    down = Cut(dome(19, 50), two_domes(66, 92).raised(-50), rest=-30)

    def petals(colour: str, turn: float) -> Cutout:
        return Cutout(colour, at, either(across, down), moves, turn=turn)

    stem = both(right_of("0,0 60,-15 150,-20 320,8"), left_of("0,0 60,-1 150,-6 320,22"))
    return Scene(
        sky=("#2f7fb4", "#a8dcd4"),
        horizon=470,
        sun=Sun("#fdf4c8", (416, 84), 26, "#78b4d0", motion=Motion(sun=(60, 30))),
        cutouts=[
            hill("#6cb484", 420, 20, -10, 6, 26),
            Cutout("#2f7848", at, stem, moves),
            Cutout(
                "#2f7848",
                (304, 394),
                both(oval(84, 60, (0, 38)), oval(84, 60, (0, -38))),
                moves,
                turn=-35,
            ),
            petals("#d4e0ec", 22.5),
            petals("#d4e0ec", 67.5),
            petals("#fffdf4", 0),
            petals("#fffdf4", 45),
            Cutout("#f8b82c", at, oval(46), moves),
            hill("#1f5c40", 450, 6, -8, 10, 0, trees=26),
        ],
    )


def mushroom() -> Scene:
    at, moves = (256, 250), Motion(subject=(70, 30), zoom=0.16)
    cap = both(oval(170, 150, (0, 20)), Cut(dome(170, 16), line(-1), rest=-20))
    spots = rows(line(0, -11)).rippled(10, 10)
    trunks = Cut(level_ends(zigzag(-360, 66, 11, -44, 22)), line(0.02), rest=-20)
    return Scene(
        sky=("#143c48", "#78b08c"),
        horizon=440,
        sun=Sun("#f8f0c0", (350, 92), 28, "#508c80"),
        cutouts=[
            Cutout("#1f545a", (256, 256), trunks, Motion(own=(90, 0), meander=24)),
            hill("#2f6c58", 420, 20, -10, 0, 26),
            Cutout("#d8b890", at, oval(150, 32, (0, 12)), moves),
            Cutout("#fbf0d8", at, both(spindle("0,30 90,32 170,48 230,40"), under(0)), moves),
            Cutout("#dcc4a0", at, right_of("0,-60 50,10 170,26 230,18"), moves, on=1),
            Cutout("#dc4030", at, cap, moves),
            Cutout("#fff6e4", at, spots, moves, on=1),
            hill("#123c3c", 466, -4, 14, 10, -10, trees=0),
        ],
        haze=("#2f6c58", "#408064"),
        grains=(Grain(74, 30, SINE, (256, 160)), Grain(74, 120, SINE, (256, 160))),
        grain_motion=moves,
    )


def jellyfish() -> Scene:
    at, moves = (256, 200), Motion(sun=(110, 44), meander=40)
    threads = both(rows(line(0, -5)).rippled(10), spindle("-20,-40 0,100 180,90 290,0"))
    arms = spindle("-30,-20 0,40 120,26 250,0").rippled(0, 9)

    def bell(colour: str, width: float, height: float) -> Cutout:
        return Cutout(colour, at, both(oval(width, height), over(14).rippled(5)), moves)

    return Scene(
        sky=("#1c5c94", "#0c1438"),
        horizon=480,
        sun=Sun("#f8a8b8", at, 30, "#6c68b4", reach=260, motion=moves),
        cutouts=[
            hill("#182858", 446, 30, -10, 0, 36),
            Cutout("#a8c4f0", at, threads, moves, warp=(bend(0, 0, 24, -20), None)),
            Cutout("#f490b0", at, arms, moves, warp=(bend(0, 0, 30, -30), None)),
            bell("#f078a0", 128, 118),
            bell("#f8a8b8", 100, 98),
            bell("#fdd8cc", 58, 72),
            hill("#0a1030", 474, -8, 16, -10, 10),
        ],
        grains=(Grain(36, warp=bend(0, 0, 24, -20)), Grain(52, 90)),
        grain_motion=moves,
    )


def goldfish() -> Scene:
    at, moves = (290, 240), Motion(subject=(56, 70), swell=26, zoom=0.14)
    body = both(oval(150, 124, (0, 50)), oval(150, 124, (0, -50)))
    tail = both(
        Cut(line(-0.8, -72), tent(0), rest=-60),
        right_of("-110,-240 -50,-214 0,-180 50,-214 110,-240"),
    )
    fins = both(
        Cut(line(-0.9, 96), tent(0), rest=-60), right_of("-120,-52 -50,-40 0,30 50,-20 120,-34")
    )
    weeds = peaks(rugged(3, 190, 19, 640))
    return Scene(
        sky=("#48b4b4", "#103c64"),
        horizon=500,
        sun=Sun("#d8f4e4", (350, 90), 22, "#80d4c8", reach=200),
        cutouts=[
            Cutout("#1c7078", (256, 520), weeds, DRIFT, warp=(bend(0, -30, 30, -20), None)),
            Cutout("#f8a848", at, tail, moves),
            Cutout("#f8a848", at, fins, moves),
            Cutout("#f06428", at, body, moves),
            Cutout("#fcd8a0", at, Cut(dome(150, -26), line(1, -16)), moves, on=1),
            Cutout("#fffbf0", at, oval(20, 20, (76, -14)), moves),
            Cutout("#182840", at, oval(13, 13, (78, -14)), moves),
            hill("#0c2848", 470, 14, -10, 16, -6),
        ],
    )


FIGURES = {
    1: goldfish,
    32: frog,
    107: jellyfish,
    417: balloon,
    780: schooner,
    947: mushroom,
    985: daisy,
}
