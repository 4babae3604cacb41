import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import lambent
import pytest

# Hours of work.
ENDLESS = {"size": (4000, 4000), "samples": 4096}


def test_ctrl_c_stops_a_render_while_another_thread_renders(wall):
    def render_and_interrupt():
        level = lambent.Scene(wall).render().pixels.max()
        os.kill(os.getpid(), signal.SIGINT)
        return level

    scene = lambent.Scene(wall)
    others = []
    with ThreadPoolExecutor() as pool, pytest.raises(KeyboardInterrupt):
        scene.render(**ENDLESS, threads=1,
                     progress=lambda _: others or others.append(pool.submit(render_and_interrupt)))
    assert others[0].result() == scene.render().pixels.max() == 153


def test_an_error_in_the_progress_function_stops_the_job(wall):
    with pytest.raises(ZeroDivisionError):
        lambent.Scene(wall).render(**ENDLESS, progress=lambda share: 1 / 0)


def test_threads_share_a_scene_or_have_their_own(wall):
    shared = lambent.Scene(wall)

    def level(i):
        scene = shared if i % 2 else lambent.Scene(wall)
        return scene.render(size=(64, 64), set={"lights.sun.intensity": i / 153}).pixels.max()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(level, range(1, 60))) == list(range(1, 60))


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core needs no further thread")
def test_a_render_leaves_its_threads_for_the_next():
    script = """
import os, time, lambent
before = len(os.listdir("/proc/self/task"))
lambent.Scene("library:gold").render(size=(512, 512))
time.sleep(0.3)
assert len(os.listdir("/proc/self/task")) > before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def render_and_save(scene, name):
    scene["camera.position"] = [0, 0, 4]
    scene.render(size=(256, 256)).save(name)
    assert lambent.compare(scene, name)["match"]


def test_a_child_that_is_forked_after_a_render_renders_too(wall):
    scene = lambent.Scene(wall)
    for _ in range(5):
        render_and_save(scene, "parent.exr")
        child = multiprocessing.get_context("fork").Process(target=render_and_save, args=(scene, "a.exr"), daemon=True)
        child.start()
        child.join(60)
        assert child.exitcode == 0


def test_a_scene_keeps_its_threads_and_progress():
    script = """
import os, time, lambent
calls, others = [], []
scene = lambent.Scene("library:gold", size=(256, 256), threads=1, progress=calls.append)
calls.clear()
before = len(os.listdir("/proc/self/task"))
scene["ambient"] = 0.2
assert scene["ambient"] and not calls
frame = scene.render()
assert calls[-1] == 1
calls.clear()
scene.render(progress=others.append)
assert others and not calls
assert lambent.compare(scene, frame)["match"] and calls
time.sleep(0.3)
assert len(os.listdir("/proc/self/task")) == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_frame_is_not_saved_over_its_scenes_texture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lambent.Scene("library:gold").render(size=(4, 4)).save("map.png")
    before = (tmp_path / "map.png").read_bytes()
    frame = lambent.Scene("library:gold").render(size=(8, 8), set={"materials.gold.diffuse_map": "map.png"})
    monkeypatch.chdir("/")
    with pytest.raises(lambent.InputError, match="would overwrite"):
        frame.save(tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes() == before
