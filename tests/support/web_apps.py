"""Pages that only scripts can draw, built on the real bundles from npm."""

import json
from typing import NamedTuple

from tests.support.server import Response
from tests.support.tools import npm_tool

FACT = "A horseshoe bat calls through its nose at about 83 kHz."
PARAGRAPHS = [f"Colony {name} roosts in a limestone cave and leaves it at dusk to hunt moths." for name in "ABCDEFGH"]
_BAT = {
    "type": "object",
    "required": ["species"],
    "properties": {"species": {"type": "string", "description": "The Latin name."}, "grams": {"type": "number"}},
}
OPENAPI = {
    "openapi": "3.0.3",
    "info": {"title": "Roost API", "version": "1.2", "description": FACT},
    "paths": {
        f"/{thing}/{{id}}": {
            "get": {
                "tags": [thing],
                "summary": f"Fetch one of the {thing}",
                "parameters": [{"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}],
                "responses": {"200": {"description": "Found", "content": {"application/json": {"schema": _BAT}}}},
            }
        }
        for thing in ("bats", "caves", "calls", "surveys")
    },
}
GUIDE = "\n\n".join(["# Field guide", FACT, "## Colonies", *PARAGRAPHS, "```python\nlisten(khz=83)\n```"])
_REACT = """
const e = React.createElement;
function App() {
  const [lines, show] = React.useState(null);
  React.useEffect(() => { fetch("/api/lines").then(reply => reply.json()).then(show) }, []);
  return lines ? e("main", null, e("h1", null, "Bats"), lines.map(line => e("p", {key: line}, line))) : "Loading...";
}
ReactDOM.createRoot(document.getElementById("root")).render(e(App));
"""
_VUE = """
Vue.createApp({
  data: () => ({lines: []}),
  async mounted() { this.lines = await (await fetch("/api/lines")).json() },
  template: '<main><h1>蝙蝠</h1><p v-for="line in lines">{{ line }}</p></main>',
}).mount("#app");
"""


class App(NamedTuple):
    package: str
    files: tuple[str, ...]
    """Under node_modules."""
    body: str
    """`{}` stands for the tags that load the files."""


APPS = {
    "swagger-ui": App(
        "swagger-ui-dist@5.17.14",
        ("swagger-ui-dist/swagger-ui.css", "swagger-ui-dist/swagger-ui-bundle.js"),
        '<div id="ui"></div>{}<script>SwaggerUIBundle({url: "/openapi.json", dom_id: "#ui"})</script>',
    ),
    "redoc": App("redoc@2.1.5", ("redoc/bundles/redoc.standalone.js",), '<redoc spec-url="/openapi.json"></redoc>{}'),
    "docsify": App(
        "docsify@4.13.1",
        ("docsify/lib/themes/pure.css", "docsify/lib/docsify.min.js"),
        '<div id="app"></div><script>window.$docsify = {name: "Guide"}</script>{}',
    ),
    "react": App(
        "react-dom@18.3.1",
        ("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js"),
        '<div id="root"></div>{}' + f"<script>{_REACT}</script>",
    ),
    "vue": App("vue@3.5.13", ("vue/dist/vue.global.prod.js",), '<div id="app"></div>{}' + f"<script>{_VUE}</script>"),
}


def serve_app(server, name):
    """Put the app on `server`, and return its path."""
    app, tags = APPS[name], ""
    for file in app.files:
        is_css = file.endswith(".css")
        headers = {"Content-Type": "text/css" if is_css else "text/javascript", "Cache-Control": "max-age=600"}
        server.on(f"/npm/{file}", Response((npm_tool(app.package) / file).read_bytes(), headers=headers))
        tags += f'<link rel="stylesheet" href="/npm/{file}">' if is_css else f'<script src="/npm/{file}"></script>'
    server.on("/openapi.json", OPENAPI)
    server.on("/api/lines", Response(json.dumps([FACT, *PARAGRAPHS]).encode(), delay=0.05))
    server.on(f"/{name}/README.md", Response(GUIDE.encode(), headers={"Content-Type": "text/markdown"}))
    server.on(f"/{name}/", f'<!doctype html><meta charset="utf-8"><title>Bats</title>{app.body.replace("{}", tags)}')
    return f"/{name}/"
