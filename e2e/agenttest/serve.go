//go:build e2e || bench

package agenttest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
)

// done is what the model says when it has no call to make.
const done = "Done."

// serve answers POST requests to a path until the test ends, and returns the server's URL.
func (u *User) serve(path string, handle func(w http.ResponseWriter, r *http.Request, body []byte)) string {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		handle(w, r, body)
	})
	server := httptest.NewServer(mux)
	u.t.Cleanup(server.Close)
	return server.URL
}

// stream sends server-sent events, each named by its "type".
func stream(w http.ResponseWriter, events ...Args) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", toJSON(event))
	}
}
