"""The tutorial's pictures, from the recipes on its page."""

import re

import yaml

import ganrecipe
from docs.generate import DOCS, save
from docs.generate.gallery import contact_sheet
from ganrecipe.loading.work import Work
from ganrecipe.workflows.sweep import read_axis


def draw():
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    steps = re.findall(r"```yaml\n([^`]*)```\n\n!\[[^]]*\]\(images/(.*?)\.webp", page)
    for text, name in steps:
        save(ganrecipe.render(yaml.safe_load(text)), name, 1024)
    work = Work.open(yaml.safe_load(steps[2][0]))
    save(contact_sheet(work, read_axis("hacks.7.layer", work), 300), "tutorial/sweep", 1400)
