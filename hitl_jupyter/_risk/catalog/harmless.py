"""Look-alikes of the broader patterns, which are matched first and give no finding."""

from .table import rule

HARMLESS = (
    rule(
        "harmless",
        "",
        "",
        "",
        calls="""
        numpy.*delete|np.delete|jax*.delete|jnp.delete|cupy.delete|dask.array.delete
        pandas.*.delete|pd.*.delete|*.columns.delete|*.index.delete|tkinter.*.delete
        *.delete_adapter|*.delete_adapters|*.delete_head|*.delete_all_unused_submodules
        *.delete_submodule|*.delete_cookie|*.delete_all_cookies|*.delete_vertices|*.delete_edges
        *.delete_rows 0,idx=[0-9]*
        *.delete_cols|*.delete_node|*.delete_edge|*.delete_char|*.delete_word|*.delete_layer
        *.SharedMemory().unlink|*.shared_memory.*.unlink|*.link().unlink|*.dlink().unlink
        *.jslink().unlink|*.jsdlink().unlink|xml.*.unlink|*.directional_link().unlink
        tkinter.*.destroy|*.tk.*.destroy|pandas.*.drop|polars.*.drop|*.emojis.delete
        """,
        commands="""
        git clean -n
        git push -n
        git rm --cached
        rsync -n
        sed !-i|--in-place|-i*
        docker|podman run|build
        conda|mamba|micromamba clean
        pip|pip3|pip3.* cache
        """,
    ),
)
