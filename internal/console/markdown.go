package console

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"io"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	markup "github.com/yuin/goldmark/v2/renderer/html"

	"curator/internal/secrets"
)

// maxMarkdown bounds the work that odd nesting can cause. Longer text is shown as it is.
const maxMarkdown = 256 << 10

// dunder is a Python name such as __init__, which Markdown takes for bold text.
var dunder = regexp.MustCompile(`^__[a-z][a-z_]*__`)

var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithAutoHeadingID(),
		parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(),
			extension.NewTaskListItemParser()))
})

// markdown renders text that has no files beside it.
func markdown(source string) template.HTML { return markdownIn(fenceTracebacks(source), "", "", nil) }

// markdownIn renders a file of a skill, whose relative links may lead to the skill's other files.
// HTML in the source is shown as text, and an image becomes a link.
func markdownIn(source, skillURL, file string, files []string) template.HTML {
	// Escapes can hide a key from masking, and rendering would put it together again.
	if plain := html.UnescapeString(strings.NewReplacer(`\_`, "_", `\-`, "-").Replace(source)); plain != source {
		if hidden := secrets.Mask(plain); hidden != plain {
			source = hidden
		}
	}
	var out bytes.Buffer
	data := []byte(source)
	if len(data) > maxMarkdown ||
		(linker{skillURL, file, files}).renderer().Render(&out, data, markdownParser().Parse(data)) != nil {
		return template.HTML("<pre>" + html.EscapeString(source) + "</pre>")
	}
	return template.HTML(out.String())
}

type linker struct {
	skillURL, file string
	files          []string
}

func (l linker) renderer() markup.Renderer {
	replace := func(markup.NodeRenderer) markup.NodeRenderer { return markup.NodeRendererFunc(l.render) }
	return markup.New(
		markup.WithLineBreakStrategy(markup.CSSText3LineBreakStrategy),
		markup.WithExtensions(extension.NewStrikethroughHTMLRenderer(), extension.NewTaskListItemHTMLRenderer(),
			extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		markup.WithNodeRendererDecorators(map[ast.NodeKind]markup.NodeRendererDecorator{
			ast.KindHTMLBlock: replace, ast.KindRawHTML: replace, ast.KindLink: replace, ast.KindImage: replace,
			ast.KindAutoLink: replace, ast.KindHeading: replace, ast.KindStrong: replace,
		}))
}

func (l linker) render(w io.Writer, source []byte, node ast.Node, entering bool,
	_ renderer.Context,
) (ast.WalkStatus, error) {
	var start, end string
	switch n := node.(type) {
	case *ast.HTMLBlock:
		start = `<pre class="raw">` + escaped(n.Value.WriteTo, source) + "</pre>"
	case *ast.RawHTML:
		start = escaped(n.Value.WriteTo, source)
	case *ast.Link:
		start, end = l.anchor(n.Destination.Value(source))
	case *ast.AutoLink:
		start, end = l.anchor(n.Destination.Value(source))
		start += escaped(n.Label.WriteTo, source)
	case *ast.Image:
		start, end = l.anchor(n.Destination.Value(source))
		start, end = start+"[image: ", "]"+end
	case *ast.Strong:
		start, end = "<strong>", "</strong>"
		if n.Pos() >= 0 && dunder.Match(source[n.Pos():]) {
			start, end = "__", "__"
		}
	case *ast.Heading:
		// The page has the one h1, and its own ids.
		id, _ := n.Attribute("id")
		start = fmt.Sprintf(`<h%d id="text-%s">`, min(n.Level+1, 6), html.EscapeString(id.Value(source)))
		end = fmt.Sprintf("</h%d>\n", min(n.Level+1, 6))
	}
	if !entering {
		start = end
	}
	_, err := io.WriteString(w, start)
	return ast.WalkContinue, err
}

func escaped[N any](write func(io.Writer, []byte) (N, error), source []byte) string {
	var raw strings.Builder
	_, _ = write(&raw, source) // a builder does not fail
	return html.EscapeString(raw.String())
}

// anchor links only to the web, to a heading, or to a file of the same skill.
func (l linker) anchor(destination string) (start, end string) {
	target, err := url.Parse(destination)
	switch {
	case err != nil:
	case target.Scheme == "http" || target.Scheme == "https":
		return `<a class="external" rel="noreferrer noopener" href="` + html.EscapeString(target.String()) +
			`">`, "</a>"
	case strings.HasPrefix(destination, "#"):
		return `<a href="#text-` + html.EscapeString(target.EscapedFragment()) + `">`, "</a>"
	case target.Scheme == "" && target.Host == "":
		if file := path.Join(path.Dir(l.file), target.Path); slices.Contains(l.files, file) {
			return `<a href="` + html.EscapeString(fileURL(l.skillURL, file)) + `">`, "</a>"
		}
	}
	return `<span class="unlinked" title="` + html.EscapeString(destination) + `">`, "</span>"
}
