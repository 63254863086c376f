package console

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// link is a cross-reference. With no URL, its target is gone.
type link struct {
	Text string `json:"text"`
	URL  string `json:"url,omitempty"`
}

func sessionURL(id string) string { return "/sessions/" + url.PathEscape(id) }

func messageURL(session string, message int64) string {
	id := strconv.FormatInt(message, 10)
	return sessionURL(session) + "?at=" + id + "#m" + id
}

// with returns this page's URL with one parameter set, or removed if value is "". Any other choice starts at page one.
func (r *request) with(key, value string) string {
	query := maps.Clone(r.query)
	query.Del("page")
	query.Del("at")
	query.Del("before")
	query.Del(key)
	if value != "" {
		query.Set(key, value)
	}
	path := strings.TrimPrefix(r.http.URL.EscapedPath(), "/api")
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

func (r *request) number(key string) int {
	n, _ := strconv.ParseInt(r.query.Get(key), 10, 32)
	return int(n)
}

// pager leads through a long list.
type pager struct {
	Page     int    `json:"page"`
	Pages    int    `json:"pages"`
	Previous string `json:"previous,omitempty"`
	Next     string `json:"next,omitempty"`
}

func (r *request) pagerAt(page, pages int) pager {
	pages = max(pages, 1)
	p := pager{Page: min(max(page, 1), pages), Pages: pages}
	if p.Page > 1 {
		p.Previous = r.with("page", strconv.Itoa(p.Page-1))
	}
	if p.Page < pages {
		p.Next = r.with("page", strconv.Itoa(p.Page+1))
	}
	return p
}

func paginate[T any](r *request, items []T, size int) ([]T, pager) {
	p := r.pagerAt(r.number("page"), (len(items)+size-1)/size)
	return first(items[(p.Page-1)*size:], size), p
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

func convert[From, To any](items []From, to func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}
	return converted
}

// keep returns the items that pass, and leaves the list as it was.
func keep[T any](items []T, passes func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if passes(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// facet is a filter that one click turns on, or off again.
type facet struct {
	Label  string `json:"label"`
	Count  int    `json:"count"`
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

// facets offers the values of a parameter that occur, the commonest first.
func (r *request) facets(key string, counts map[string]int) []facet {
	var facets []facet
	for value, count := range counts {
		if f := r.facet(key, value, count); value != "" && (count > 0 || f.Active) {
			facets = append(facets, f)
		}
	}
	slices.SortFunc(facets, func(a, b facet) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Label, b.Label)) })
	return facets
}

func (r *request) facet(key, value string, count int) facet {
	if r.query.Get(key) == value {
		return facet{value, count, r.with(key, ""), true}
	}
	return facet{value, count, r.with(key, value), false}
}

// allows reports whether value passes a filter, which may be unset.
func allows(filter, value string) bool { return filter == "" || filter == value }
