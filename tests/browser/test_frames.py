"""Our page in a frame of another origin that is as tall as the notebook, as VS Code has it."""

import sys

from support.kernel import Kernel
from support.waiting import until

MODEL = """async ([source, state]) => {
  const { default: widget } = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  window.sent = [];
  const listeners = [];
  const on = (name, listener) => name === "msg:custom" && listeners.push(listener);
  setInterval(() => listeners.forEach((each) => each({ type: "ping", now: Date.now() / 1000 })), 500);
  widget.initialize({ model: { get: (name) => state[name], on, send: (message) => sent.push(message) } });
}"""  # noqa: E501
OUTER = """<body style="margin: 0"><div style="margin-top: 80px; height: 600px; overflow: hidden">
<iframe src="http://localhost:9/" style="position: relative; border: 0; width: 100%; height: 9000px">
</iframe></div>"""  # noqa: E501


def test_a_dialog_floats_in_the_part_that_is_on_screen(pages, project, tmp_path_factory):
    kernel = Kernel(sys.executable, tmp_path_factory.mktemp("k"))
    try:
        kernel.send("import hitl_jupyter as hitl\nhitl.ask('Which?', list(range(100, 160)))")
        kernel.dialog()
        state = kernel.until(lambda: (s := kernel.widgets[kernel.beacon])["sheets"] and s)
    finally:
        kernel.close()
    page = pages.new_page()
    page.set_viewport_size({"width": 1000, "height": 850})
    bodies = {"http://127.0.0.1:9/": OUTER, "http://localhost:9/": "<!doctype html><body>"}
    page.route("**", lambda r: r.fulfill(content_type="text/html", body=bodies.get(r.request.url)))
    page.goto("http://127.0.0.1:9/")
    frame = page.frames[1]
    frame.add_style_tag(content=state["_css"])
    frame.evaluate(MODEL, [state["_esm"], state])
    dialog = frame.locator(".hitl-tray .hitl-dialog")

    def is_on_screen():
        box = dialog.bounding_box()
        return box["height"] > 300 and 80 <= box["y"] <= 680 - box["height"]

    for scrolled in (0, 4000, 8400):
        page.locator("iframe").evaluate(f"frame => frame.style.top = '-{scrolled}px'")
        until(is_on_screen, timeout=10)
    dialog.get_by_role("button", name="101").click()
    assert until(lambda: [m["picks"] for m in frame.evaluate("sent") if "picks" in m]) == [[1]]
