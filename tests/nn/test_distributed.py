import subprocess
import sys

import msgspec
import safetensors.torch
import torch
from helpers import make_config

import plainact

# The loss is deterministic, so the ranks' shards sum to the batch of a single process.
REGRESSION_SCRIPT = """
import sys, safetensors.torch, torch
from plainact.nn import device, distributed
from plainact.nn.trainer import OptimizationConfig, Trainer

device.has_bfloat16 = lambda _: False
with distributed.join_process_group():
    trainer = Trainer(0)
    module = trainer.create_module(torch.nn.Linear, 3, 1).cpu()
    inputs, targets = torch.randn(23, 3), torch.randn(23, 1)

    def compute_loss(indices, _):
        return (module(inputs[indices]) - targets[indices]).square().mean()

    trainer.fit("regression", module, compute_loss, [1] * 23, OptimizationConfig(30, 99, 5, 0.1))
    safetensors.torch.save_file(module.state_dict(), f"{sys.argv[1]}-{distributed.get_rank()}")
"""


def run_torchrun(*arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    rendezvous_options = ["--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*launcher, *rendezvous_options, *map(str, arguments)], check=True, timeout=200)


def test_two_processes_reach_the_weights_of_one(tmp_path):
    script_path = tmp_path / "regression.py"
    script_path.write_text(REGRESSION_SCRIPT)
    subprocess.run([sys.executable, script_path, tmp_path / "single"], check=True)
    run_torchrun(script_path, tmp_path / "distributed")
    expected = safetensors.torch.load_file(tmp_path / "single-0")
    for rank in range(2):
        weights = safetensors.torch.load_file(tmp_path / f"distributed-{rank}")
        torch.testing.assert_close(weights, expected)


def test_two_processes_reach_the_scores_of_one(bank_model, export_path, tmp_path):
    config_lines = (
        f"{stage}.{section}.{key} = {msgspec.json.encode(value).decode()}\n"
        for stage in ("grounded", "bot")
        for section, values in make_config(100)[stage].items()
        for key, value in values.items()
    )
    config_path, model_directory = tmp_path / "small.toml", tmp_path / "model"
    config_path.write_text("".join(config_lines))
    run_torchrun(
        "-m", "plainact", "train", export_path, "--out", model_directory, "--config", config_path
    )
    expected_report, report = (
        plainact.score(model.predict(export_path), export_path)
        for model in (bank_model, plainact.load(model_directory))
    )
    assert abs(report.action_accuracy - expected_report.action_accuracy) < 5
    assert abs(report.bleu - expected_report.bleu) < 5
