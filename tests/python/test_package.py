"""The package, over the fake plugin. tests/support/fake_plugin.hpp has that plugin's language."""

import ast
import copy
import importlib.util
import inspect
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path
from unittest import mock

import sonde
from sonde import _core

DEVICE = """device {0}
text device.kind {1}
text type.f32 native
int memory.total_bytes 17179869184
ceiling compute.f32 {2}
ceiling memory.read 1e12
ceiling launch.latency 5e-6
matmul f32 {2}
"""
SCRIPT = (
    DEVICE.format("fast", "discrete", 1e13)
    + DEVICE.format("slow", "integrated", 1e12)
    + "text framework.torch xpu:0\n"
)
MATMUL = sonde.Case("matmul", (512, 512, 512))


def python(*arguments):
    return subprocess.check_output([sys.executable, "-B", *arguments], text=True)


class Package(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        built = Path(sonde.__file__).with_name("lib").resolve().parent
        fake = built / "tests/fakes/plugins/fake_plugin.so"
        shutil.copy(fake, self.folder / "fake.so")
        (self.folder / "fake.so.script").write_text(SCRIPT)
        variables = {
            "SONDE_PLUGIN_PATH": str(self.folder),
            "SONDE_BACKENDS": "fake",
            "SONDE_CACHE_DIR": str(self.folder / "cache"),
            "SONDE_DATA_DIR": str(self.folder / "data"),
        }
        self.enterContext(mock.patch.dict(os.environ, variables))
        self.registry = sonde.Registry()

    def test_lists_devices_and_backends(self):
        fast, slow = self.registry.devices()
        self.assertEqual((fast.id, fast.key, fast.kind), ("fake:0", "fake/fast", "discrete"))
        self.assertEqual((fast.torch, slow.torch), (None, "xpu:0"))
        self.assertEqual(fast.get("memory.total_bytes"), 16 << 30)
        self.assertEqual(fast.properties["type.f32"], "native")
        self.assertIsNone(fast.get("nothing"))
        self.assertEqual([(b.name, b.is_gpu) for b in self.registry.backends()], [("fake", True)])
        self.assertIn("ml", self.registry.categories("fake"))

    def test_torch_names_the_chip_that_was_chosen_or_none(self):
        with self.assertWarnsRegex(sonde.SelectionWarning, "lacks framework.torch"):
            choice = self.registry.select("matmul", torch=True)
        self.assertEqual((str(choice), choice.torch), ("fake:1", "xpu:0"))
        with self.assertRaisesRegex(sonde.NoDeviceError, "no name for fake:0"):
            _ = self.registry.select("matmul").torch

    def test_a_case_has_attributes_and_a_step_may_reuse_its_data(self):
        decode = sonde.Case("attention", (1, 32, 1, 128), "bf16", kv_heads=8, causal=True)
        self.assertEqual(str(decode), "attention bf16 1x32x1x128 causal=1,kv_heads=8")
        batch = sonde.Case("matmul", (8, 8, 8), attributes={"batch": 4})
        self.assertEqual(str(batch), "matmul f32 8x8x8 batch=4")
        with self.assertRaisesRegex(sonde.InputError, "choose from batch"):
            self.registry.predict("fake:0", sonde.Case("matmul", (8, 8, 8), stride=2))
        choice = self.registry.select(sonde.Step(MATMUL, 100_000, reuse=True), budget=100)
        self.assertEqual(choice.id, "fake:0")

    def test_constraints_reach_the_core(self):
        with self.assertWarnsRegex(sonde.SelectionWarning, "fake:0 may be faster"):
            choice = self.registry.select(
                (MATMUL, 10), memory="1GiB", free_memory={"fake:0": "1MiB", "fake:1": 8 << 30}
            )
        self.assertEqual([ranked.id for ranked in choice.ranking], ["fake:1"])
        self.assertIn("fake:0", choice.explain())
        self.assertEqual(len(self.registry.select(count=2).devices), 2)
        self.assertFalse(self.registry.fit("fake:0", "1TiB"))

    def test_errors_name_their_cause(self):
        with self.assertRaises(sonde.NoDeviceError):
            self.registry.select(count=3)
        with self.assertRaisesRegex(sonde.InputError, "choose from fake:0, fake:1"):
            self.registry.device("cuda:0")
        with self.assertRaises(ValueError):
            self.registry.select(memory=-1)

    def test_measures_and_answers_as_the_command_does(self):
        progress = []
        registry = sonde.Registry(progress=lambda *step: progress.append(step))
        registry.bench(only="compute.*")
        self.assertEqual(progress, [("fake:0", "compute.f32"), ("fake:1", "compute.f32")])
        self.assertEqual(registry.time(MATMUL)["fastest"], "fake:0")
        prediction = registry.predict(registry.device("fake:1"), MATMUL)
        self.assertAlmostEqual(prediction.seconds / (2 * 512**3 / 1e12), 1)
        self.assertEqual(registry.support(), json.loads(python("-m", "sonde", "ops", "--json")))
        self.assertEqual(registry.report(), python("-m", "sonde", "list"))

    def test_keeps_a_hosts_data(self):
        blur = sonde.Case("blur", [64], implementation="mine")
        self.registry.record("fake:1", [(blur, 0.25)])
        self.assertEqual(self.registry.rank(blur)[0].time.seconds, 0.25)
        self.assertGreater(self.registry.autotune("fake:0", blur, lambda n: time.sleep(n / 1e3)), 0)
        for value in (True, 3, 2.5, "east"):
            self.registry.set_flag("fake:0", "rack", value)
            self.assertEqual(repr(self.registry.device("fake:0").get("flag.rack")), repr(value))
        self.assertEqual(self.registry.add_profile({"backend": "fake", "key": "far"}), "fake:2")
        self.registry.clear_recorded()
        self.assertEqual(self.registry.records("fake:1"), [])

    def test_another_thread_runs_and_can_cancel_while_a_probe_hangs(self):
        (self.folder / "fake.so.live").write_text("on probe hang\n")
        stop = threading.Event()
        threading.Timer(0.1, stop.set).start()
        with self.assertRaises(sonde.Cancelled):
            sonde.Registry(timeout=3600, cancelled=stop.is_set).devices()

    def test_ctrl_c_stays_an_interruption(self):
        (self.folder / "fake.so.live").write_text("on probe hang\n")
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt):
            sonde.Registry(timeout=3600, cancelled=threading.Event().is_set).devices()

    def test_a_log_callback_that_raises_spoils_nothing(self):
        with mock.patch("sys.unraisablehook") as hook:
            self.assertEqual(len(sonde.Registry(log=lambda *_: 1 / 0).devices()), 2)
        hook.assert_called()

    def test_selecting_imports_no_other_module(self):
        added = python(
            "-c",
            "import sys; before = {*sys.modules, *sys.builtin_module_names};"
            "import sonde; sonde.select();"
            "print(*{name.split('.')[0] for name in set(sys.modules) - before})",
        )
        self.assertEqual(added, "sonde\n")

    def test_answers_from_a_snapshot_and_says_so(self):
        self.registry.bench()
        file = self.folder / "snapshot.json"
        file.write_text(self.registry.export())
        (self.folder / "fake.so").unlink()
        recorded = sonde.Registry(snapshot=file)
        self.assertEqual((recorded.is_recorded, self.registry.is_recorded), (True, False))
        choice = recorded.select(MATMUL)
        self.assertEqual(choice.id, "fake:0")
        for text in (recorded.report(), choice.explain(), choice.device.report()):
            self.assertEqual(text.count("Snapshot of "), 1)
        self.assertEqual(recorded.support()["snapshot"]["host"], recorded.show()["host"])
        self.assertRaisesRegex(sonde.InputError, "live machine", recorded.bench)

    def test_results_print_compare_and_pickle(self):
        registry = self.registry
        measured = registry.bench()
        choice = registry.select(MATMUL, count=2)
        case = sonde.Case("matmul", "8x8x8", "bf16", "mine", batch=2)
        results = [
            *(measured, choice, choice.device, choice.ranking[0], registry.backends()[0]),
            *(case, sonde.Case("blur"), sonde.Step(case, 3), sonde.Job(case, memory="1GiB")),
            *(registry.predict("fake:0", MATMUL), registry.fit("fake:0", 1), registry.show()),
            *(registry.status(), registry.time(MATMUL), registry.support(), registry.compare()),
            *(registry.advise("fake:0"), registry.diagnose(), registry.check()),
            *(registry.predict_all("fake:0", MATMUL), registry.predict_job(MATMUL)),
            registry.cache_info(),
        ]
        for result in results:
            with self.subTest(type(result).__name__):
                self.assertNotIn(" at 0x", f"{result} {result!r}")
                for other in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
                    self.assertEqual((other, type(other)), (result, type(result)))
                    self.assertEqual((str(other), repr(other)), (str(result), repr(result)))
                if isinstance(result, sonde.Answer):
                    self.assertLessEqual(set(type(result).__annotations__), set(result))
                elif not isinstance(result, sonde.Job):
                    self.assertEqual(hash(copy.deepcopy(result)), hash(result))
        self.assertEqual(eval(repr(case), vars(sonde)), case)
        self.assertNotEqual(case, sonde.Case("matmul", "8x8x8", "bf16", "mine", batch=3))
        self.assertNotEqual(choice, registry.select(MATMUL))
        self.assertNotEqual(*choice.devices)
        self.assertNotEqual(*choice.ranking)

    def test_a_pickled_choice_answers_without_its_registry(self):
        def answers(choice):
            device = choice.device
            known = (repr(device.properties), device.measured("memory.read"), device.report())
            return choice.torch, choice.ranking, choice.explain(), choice.for_shell(), known

        self.registry.bench()
        choice = self.registry.select(prefer="fake:1")
        self.assertEqual(answers(pickle.loads(pickle.dumps(choice))), answers(choice))

    def test_an_answer_is_a_dict_with_attributes_and_the_commands_text(self):
        self.registry.bench()
        answer = self.registry.compare()
        self.assertEqual(answer.figures[0].name, answer["figures"][0]["name"])
        self.assertEqual(json.loads(json.dumps(answer)), answer)
        self.assertEqual(answer.explain(), python("-m", "sonde", "compare"))
        with self.assertRaisesRegex(AttributeError, "did you mean verdict"):
            _ = answer.verdikt

    def test_every_public_name_has_a_docstring(self):
        self.assertEqual(python("-m", "sonde", "--version"), f"sonde {sonde.__version__}\n")
        for name in sonde.__all__:
            public = getattr(sonde, name)
            self.assertTrue(public.__doc__, name)
            for member in dir(public) if inspect.isclass(public) else ():
                if member[0] != "_" and member not in dir(dict) + dir(Exception):
                    self.assertTrue(getattr(public, member).__doc__, f"{name}.{member}")

    def test_a_typo_raises_and_no_evidence_is_none(self):
        predict = self.registry.predict
        self.assertIsNone(predict("fake:0", MATMUL))
        self.assertEqual(predict("fake:0", MATMUL, budget=10).basis, "exact")
        for call, meant in (
            (lambda: predict("fake:0", sonde.Case("matmull", "8x8x8")), "matmul"),
            (lambda: predict("fake:0", sonde.Case("matmul", "8x8x8", "bf61")), "bf16"),
            (lambda: predict("fkae:1", MATMUL), "fake:1"),
            (lambda: self.registry.predict_job(sonde.Case("sofmax", 8)), "softmax"),
            (lambda: self.registry.select("matmull"), "matmul"),
            (lambda: self.registry.predict_model(".", promt=8), "prompt"),
        ):
            errors = (sonde.InputError, TypeError)
            self.assertRaisesRegex(errors, rf"did you mean {meant}\?", call)
        self.assertRaises(sonde.NoDeviceError, self.registry.select, "matmull")
        with self.assertRaisesRegex(sonde.InputError, "no backend is named 'fkae'"):
            self.registry.select(backends=["fkae"])

    def test_a_job_comes_alone_and_keywords_replace_its_memory(self):
        job = sonde.Job(MATMUL, memory="1000TB")
        self.assertRaises(sonde.NoDeviceError, self.registry.select, job, budget=0)
        self.assertTrue(self.registry.select(job, memory="1MB", budget=0).id)
        for more in (job, MATMUL):
            self.assertRaisesRegex(sonde.InputError, "one Job", self.registry.select, job, more)
        self.assertIn("3 x", str(sonde.Job(sonde.Step(MATMUL, 3, reuse=True))))
        self.assertTrue(self.registry.predict_job((MATMUL, 3), "fake:0", budget=0))

    def test_an_option_of_the_wrong_type_is_named(self):
        registry = self.registry
        for call, name in (
            (lambda: registry.select(gpu="no"), "gpu"),
            (lambda: registry.select(headroom="some"), "headroom"),
            (lambda: registry.bench(budget="soon"), "budget"),
            (lambda: registry.check(tolerance=[1]), "tolerance"),
            (lambda: registry.export(3), "format"),
            (lambda: registry.predict_model(".", runtime=None), "runtime"),
            (lambda: registry.select(budget=-1), "budget"),
            (lambda: registry.predict_model(".", context=1.5), "context"),
            (lambda: sonde.Registry(timeout="long"), "timeout"),
            (lambda: sonde.Registry(progress=3), "progress"),
            (lambda: sonde.Step(MATMUL, 3, reuse="no"), "reuse"),
        ):
            self.assertRaisesRegex(sonde.InputError, f"^{name}", call)
        self.assertEqual(registry.predict("fake:0", MATMUL, budget="2min").basis, "exact")

    def test_select_measures_only_if_it_has_to_guess_and_may(self):
        script = SCRIPT.replace("1000000000000.0", "1e14").replace("read 1e12", "read 1e13")
        (self.folder / "fake.so.script").write_text(script)
        self.assertEqual(self.registry.select(budget=0).id, "fake:0")
        self.assertEqual(self.registry.select().id, "fake:1")

    def test_a_shape_may_be_text_or_one_size(self):
        self.assertEqual(sonde.Case("matmul", "512x512x2^9"), MATMUL)
        self.assertEqual(sonde.Case("merkle_root", 64).shape, (64,))
        for shape in ((8, -1), (8, 2.5), None, "8y8", [1 << 64]):
            self.assertRaisesRegex(sonde.InputError, "whole numbers", sonde.Case, "add", shape)
        self.assertRaisesRegex(sonde.InputError, "count must", self.registry.select, count=-1)

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_takes_what_pytorch_gives(self):
        import torch

        tensor = torch.empty(4, 8, dtype=torch.bfloat16)
        self.assertEqual(str(sonde.Case("relu", tensor.shape, tensor.dtype)), "relu bf16 4x8")
        self.assertEqual(sonde.Case("matmul", dtype=torch.float8_e4m3fn).dtype, "fp8")
        for name in ("xpu", "xpu:0"):
            self.assertEqual(self.registry.device(torch.device(name)).id, "fake:1")
        choice = self.registry.select(dtypes=torch.float32, prefer=torch.device("xpu"))
        self.assertEqual(self.registry.device(choice).id, "fake:1")
        with self.assertRaisesRegex(sonde.InputError, "PyTorch's xpu:1; choose from xpu:0"):
            self.registry.device(torch.device("xpu:1"))

    @unittest.skipUnless(importlib.util.find_spec("numpy"), "needs NumPy")
    def test_takes_what_numpy_gives(self):
        import numpy

        for dtype in (numpy.float16, numpy.dtype("f2")):
            self.assertEqual(str(sonde.Case("relu", numpy.array([4, 8]), dtype)), "relu f16 4x8")

    def test_the_stub_names_what_the_module_has(self):
        stub = ast.parse(Path(sonde.__file__).with_name("_core.pyi").read_text())
        for node in stub.body:
            if isinstance(node, ast.ClassDef) and not node.bases:
                stated = {getattr(item, "name", None) or item.target.id for item in node.body}
                present = {name for name in vars(getattr(_core, node.name)) if name[0] != "_"}
                self.assertEqual({name for name in stated if name[0] != "_"}, present)
