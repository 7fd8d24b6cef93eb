"""What VS Code's Jupyter extension sends to a kernel, after microsoft/vscode-jupyter 3d24702."""

from .kernel import Cell

# src/standalone/api/kernels/backgroundExecution.ts
_IN_BACKGROUND = """
def __jupyter_exec_background__():
    from IPython.display import display
    from threading import Thread
    from traceback import format_exc

    output = display({"application/vnd.vscode.bg.execution.0": ""}, raw=True, display_id=True)

    def do_implementation():
        BODY

    def bg_main():
        try:
            output.update({"application/vnd.vscode.bg.execution.0.result": do_implementation()}, raw=True)
        except Exception as e:
            output.update({"application/vnd.vscode.bg.execution.0.error": format_exc()}, raw=True)


    Thread(target=bg_main, daemon=True).start()


__jupyter_exec_background__()
del __jupyter_exec_background__
""".strip()  # noqa: E501


class VSCode:
    def __init__(self, kernel):
        self.kernel = kernel

    def send(self, code):
        """src/kernels/execution/cellExecution.ts"""
        place = {"cellId": f"vscode-notebook-cell:/work.ipynb#W{len(self.kernel.cells)}sZmlsZQ"}
        return self._request(code, place, allow_stdin=True, store_history=True)

    def run(self, code):
        return self.kernel.finish(self.send(code))

    def execute_silently(self, code):
        """src/kernels/helpers.ts, as for start-up commands and the data viewer."""
        return self.kernel.finish(self._request(code, {}, allow_stdin=True, store_history=False))

    def complete(self, typed):
        """src/standalone/intellisense/kernelCompletionProvider.ts"""
        call = f'get_ipython().kernel.do_complete("{typed}", {len(typed)})'
        return self._in_background(f"return {call}")

    def view_variables(self):
        """src/standalone/variables/pythonVariableRequester.ts, less its script of descriptions."""
        return self.kernel.finish(self._in_background("variables= %who_ls", "return variables"))

    def _in_background(self, *lines):
        code = _IN_BACKGROUND.replace("BODY", "\n        ".join(lines))
        return self._request(code, {}, allow_stdin=False, store_history=False)

    def _request(self, code, metadata, **flags):
        content = {"code": code, "silent": False, "stop_on_error": False, "user_expressions": {}}
        client = self.kernel.client
        message = client.session.msg("execute_request", content | flags, metadata=metadata)
        client.shell_channel.send(message)
        return self.kernel.cells.setdefault(message["header"]["msg_id"], Cell())
