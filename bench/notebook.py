"""The method of the notebooks: the whole canvas through pytorch-pretrained-biggan's layers.

As a script, `python -m bench.notebook FOLDER FILE` draws one cell.
"""

import sys

import torch
from PIL import Image
from pytorch_pretrained_biggan import BigGAN, truncated_noise_sample
from pytorch_pretrained_biggan.model import GenBlock


class Notebook(torch.nn.Module):
    """An n×n grid, packed at layer 1 and then conditioned on its first cell."""

    def __init__(self, folder, n):
        super().__init__()
        self.model, self.n = BigGAN.from_pretrained(str(folder)).eval(), n

    def forward(self, latents, classes):
        net, n = self.model.generator, self.n
        condition = torch.cat([latents, self.model.embeddings(classes)], dim=1)
        z = net.gen_z(condition).view(n * n, 4, 4, -1).permute(0, 3, 1, 2).contiguous()
        for number, layer in enumerate(net.layers):
            z = layer(z, condition, 0.5) if isinstance(layer, GenBlock) else layer(z)
            if number == 1:
                z = torch.cat([torch.cat(list(row), dim=2) for row in z.split(n)], dim=1)[None]
                condition = condition[:1]
        return net.conv_to_rgb(net.bn(z, 0.5).relu())[:, :3].tanh()


def inputs(n, seed):
    latents = [truncated_noise_sample(1, truncation=0.5, seed=seed + k) for k in range(n * n)]
    classes = torch.nn.functional.one_hot(37 * torch.arange(n * n) % 1000, 1000).float()
    return torch.cat([torch.from_numpy(latent) for latent in latents]), classes


def to_image(colours):
    levels = ((torch.as_tensor(colours)[0].permute(1, 2, 0) + 1) * 128).clamp(0, 255)
    return Image.fromarray(levels.to(torch.uint8).cpu().numpy())


if __name__ == "__main__":
    with torch.no_grad():
        to_image(Notebook(sys.argv[1], 1)(*inputs(1, 0))).save(sys.argv[2])
