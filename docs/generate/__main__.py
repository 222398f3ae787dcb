from docs.generate import DOCS, gallery, guides, hacks
from ganrecipe.files import write_text

for name, module in {"gallery": gallery, "hacks": hacks}.items():
    module.draw()
    write_text(DOCS / f"{name}.md", module.page())
guides.draw()
