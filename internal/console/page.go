package console

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"curator/internal/hermes"
	"curator/internal/hint"
)

//go:embed templates/*.html assets
var embedded embed.FS

// view returns the data of a page. A store that cannot be read is no error: see [request.note].
type view func(*request) (any, error)

type notFound string

func (e notFound) Error() string { return string(e) }

// problem says why a part of a view is empty.
type problem struct {
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// page is what a template gets, and what /api/ returns.
type page struct {
	Problems []problem `json:"problems"`
	Error    string    `json:"error,omitempty"`
	Data     any       `json:"data"`

	Section string     `json:"-"`
	Profile string     `json:"-"`
	Query   url.Values `json:"-"`
	API     string     `json:"-"`
}

// request is one call of a view.
type request struct {
	*Server
	http     *http.Request
	query    url.Values
	problems []problem
	sources  map[any]any
}

// note puts a reason at the top of the page, once.
func (r *request) note(err error) {
	if err == nil {
		return
	}
	if p := (problem{err.Error(), hint.Of(err)}); !slices.Contains(r.problems, p) {
		r.problems = append(r.problems, p)
	}
}

// read returns a source that the view is about, and notes why if it is damaged.
func read[T any](r *request, source *cache[T]) T {
	value, err := readOnce(r, source)
	r.note(err)
	return value
}

// readQuietly returns a source that the view only links to. Its damage is reported in its own view.
func readQuietly[T any](r *request, source *cache[T]) T {
	value, _ := readOnce(r, source)
	return value
}

// readOnce asks a source once in a request, so that a page shows one state of it.
func readOnce[T any](r *request, source *cache[T]) (T, error) {
	get, ok := r.sources[source].(func() (T, error))
	if !ok {
		get = sync.OnceValues(source.get)
		r.sources[source] = get
	}
	return get()
}

func (s *Server) answer(r *http.Request, v view) (page, int) {
	req := &request{Server: s, http: r, query: r.URL.Query(), sources: map[any]any{}}
	req.query.Del("token")
	data, err := v(req)
	p := page{
		Problems: req.problems, Data: data, Profile: hermes.Profile(s.Home), Query: req.query,
		API: "/api" + req.with("page", req.query.Get("page")),
	}
	p.Section, _, _ = strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	status := http.StatusOK
	if err != nil {
		p.Data, p.Error, status = nil, err.Error(), http.StatusInternalServerError
		if errors.As(err, new(notFound)) {
			status = http.StatusNotFound
		}
	}
	return masked(p), status
}

func (s *Server) page(name string, v view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, status := s.answer(r, v)
		t := s.templates[name]
		if status != http.StatusOK {
			t = s.templates["missing"]
		}
		var body bytes.Buffer
		err := t.Execute(&body, p)
		respond(w, status, "text/html", body.Bytes(), err)
	}
}

func (s *Server) api(v view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, status := s.answer(r, v)
		body, err := json.MarshalIndent(p, "", "  ")
		respond(w, status, "application/json", append(body, '\n'), err)
	}
}

func respond(w http.ResponseWriter, status int, contentType string, body []byte, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", contentType+"; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(bytes.ToValidUTF8(body, []byte("\ufffd"))) // the browser has gone
}

// parseTemplates gives each page its own copy of the layout and the shared parts.
func parseTemplates(funcs template.FuncMap) map[string]*template.Template {
	shared := template.Must(template.New("_layout.html").Funcs(funcs).ParseFS(embedded, "templates/_*.html"))
	files, _ := fs.Glob(embedded, "templates/[a-z]*.html")
	pages := map[string]*template.Template{}
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(file, "templates/"), ".html")
		pages[name] = template.Must(template.Must(shared.Clone()).ParseFS(embedded, file))
	}
	return pages
}
