// Links the other modules in the page. widgets.py appends the call, with their sources.
// It can do so only if there are no import cycles and each import is spelt "./name.js".

/**
 * @param {number} version Widgets of one version share their modules, and so their state.
 * @param {Record<string, string>} sources
 */
export async function load(version, sources) {
  /** @type {Record<string, string>} */
  const urls = (/** @type {any} */ (globalThis)[`hitl-modules-${version}`] ??= {});
  /** @type {(name: string) => string} */
  const link = (name) => {
    if (!urls[name]) {
      const code = sources[name].replace(
        /^(import .* from )"\.\/([\w.]+)";$/gm,
        (_, start, other) => `${start}"${link(other)}";`,
      );
      const blob = new Blob([`${code}\n//# sourceURL=hitl/${name}`], { type: "text/javascript" });
      urls[name] = URL.createObjectURL(blob);
    }
    return urls[name];
  };
  return (await import(link("index.js"))).default;
}
