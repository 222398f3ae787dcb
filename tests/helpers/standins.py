"""Random checkpoints in the official format, whose activations behave like a trained model's."""

import torch
from pytorch_pretrained_biggan import BigGAN, BigGANConfig
from pytorch_pretrained_biggan.model import BigGANBatchNorm, SelfAttn

# The published config.json files, as (doubles, channels in, channels out).
F, T = False, True
_START = [(F, 16, 16), (T, 16, 16), (F, 16, 16), (T, 16, 8), (F, 8, 8)]
_END = [(T, 8, 4), (F, 4, 4), (T, 4, 2), (F, 2, 2), (T, 2, 1)]
LAYERS = {
    128: _START + _END,
    256: [*_START, (T, 8, 8), (F, 8, 8), *_END],
    512: [*_START, (T, 8, 8), (F, 8, 8), *_END, (F, 1, 1), (T, 1, 1)],
}


@torch.no_grad()
def make_deep(folder, size, width, seed=0):
    """Write pytorch_model.bin, in the format of 2019, and config.json."""
    torch.manual_seed(seed)
    config = BigGANConfig(output_dim=size, channel_width=width, layers=LAYERS[size])
    model = BigGAN(config).eval()
    model.embeddings.weight.normal_(std=0.5)
    model.generator.bn.weight.uniform_(0.5, 1.5)
    model.generator.bn.bias.normal_(std=0.2)
    for module in model.modules():
        if hasattr(module, "weight_orig"):
            _converge(module)
        if isinstance(module, SelfAttn):
            module.gamma.fill_(2.0)
    hooks = [
        module.register_forward_pre_hook(_calibrate if type(module) is BigGANBatchNorm else _temper)
        for module in model.modules()
        if isinstance(module, BigGANBatchNorm | SelfAttn)
    ]
    count = 2 if width == 128 else 8  # narrow layers differ more from cell to cell
    latents = torch.linspace(0.5, 1, count)[:, None] * torch.randn(count, 128)
    model(latents, torch.eye(1000)[torch.randint(1000, [count])], 0.5)
    for hook in hooks:
        hook.remove()
    folder.mkdir(parents=True, exist_ok=True)
    torch.save(
        model.state_dict(), folder / "pytorch_model.bin", _use_new_zipfile_serialization=False
    )
    (folder / "config.json").write_text(config.to_json_string())
    return model


def load_deep(folder):
    model = BigGAN(BigGANConfig.from_json_file(folder / "config.json"))
    model.load_state_dict(torch.load(folder / "pytorch_model.bin"))
    return model.eval()


def _converge(module):
    matrix = module.weight_orig.flatten(1)
    for _ in range(8):
        module.weight_v.copy_(torch.nn.functional.normalize(module.weight_u @ matrix, dim=0))
        module.weight_u.copy_(torch.nn.functional.normalize(matrix @ module.weight_v, dim=0))


def _calibrate(norm, inputs):
    """Statistics near the real activations', and different in every row."""
    variance, mean = torch.var_mean(inputs[0], dim=(0, 2, 3))
    shape = norm.running_means.shape
    norm.running_means.copy_(mean + 0.1 * variance.sqrt() * torch.randn(shape))
    norm.running_vars.copy_(variance * (0.8 + 0.4 * torch.rand(shape)))


def _temper(attention, inputs):
    """Scores of a few units. With hundreds, float32's rounding would decide where it looks."""
    convs = attention.snconv1x1_theta, attention.snconv1x1_phi
    queries, keys = (conv(inputs[0]).flatten(2)[..., ::37] for conv in convs)
    convs[0].weight_u *= (queries.mT @ keys).std() / 3
