package change

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"curator/internal/gitstore"
	"curator/internal/secrets"
	"curator/internal/text"
)

// Actor is who made a change.
type Actor string

// The actors.
const (
	User     Actor = "user"
	Agent    Actor = "agent"
	Curator  Actor = "curator"
	Hub      Actor = "hub"
	Upstream Actor = "upstream"
	Project  Actor = "project"
	Unknown  Actor = "unknown"
)

// Nameless is the author of the commits of a user who has given git no name.
const Nameless = "curator"

// Move says that a skill's own files went, or were copied, from one folder to another.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Reversed returns the move back.
func (m Move) Reversed() Move { return Move{m.To, m.From} }

// Trailer is a further fact about a change. Key is what follows "Curator-".
type Trailer struct{ Key, Value string }

// Header is what a commit's message says about its change.
type Header struct {
	// ID survives a rebuild of the commit.
	ID     string
	Action Action
	Actor  Actor
	// Author is git's name for whoever made the commit, or "" if they have given git none. It is no trailer.
	Author string
	// Session and Tool are the agent's; Run is the run that made the change.
	Session, Tool, Run string

	Subject, Reason string
	// Details are listed under the reason.
	Details []string

	Skills []string
	// Into is the umbrella of a merge, or of the merge that is undone.
	Into  string
	Moves []Move
	// Copies say where in the umbrella each merged skill is.
	Copies []Move
	// Reverts is the commit that this change undoes.
	Reverts gitstore.ID
	Extra   []Trailer

	// Summary describes a merge that was just built. HasConsent says that a person has accepted this very change.
	// Neither is in the commit.
	Summary    *Summary
	HasConsent bool
}

// NewID returns an id for a change.
func NewID() string {
	var id [4]byte
	_, _ = rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// Get returns the value of an extra trailer, or "".
func (h Header) Get(key string) string {
	for _, trailer := range h.Extra {
		if trailer.Key == key {
			return trailer.Value
		}
	}
	return ""
}

const (
	trailerPrefix = "Curator-"
	arrow         = " -> "
	maxReason     = 2000
)

// Message spells the header as a commit message. Free text is folded to a line, so that it cannot forge a trailer.
func (h Header) Message() string {
	prose := func(s string) string { return secrets.Excerpt(s, maxReason) }
	var out strings.Builder
	out.WriteString(prose(h.Subject) + "\n\n")
	if reason := prose(h.Reason); strings.HasPrefix(strings.ToLower(reason), "curator-") ||
		strings.HasPrefix(reason, "-") {
		out.WriteString("Reason: " + reason + "\n\n")
	} else if reason != "" {
		out.WriteString(reason + "\n\n")
	}
	for _, detail := range h.Details {
		out.WriteString("- " + prose(detail) + "\n")
	}
	if len(h.Details) > 0 {
		out.WriteString("\n")
	}
	add := func(key, value string) {
		if value != "" {
			out.WriteString(trailerPrefix + key + ": " + value + "\n")
		}
	}
	add("Action", quote(string(h.Action)))
	add("Actor", quote(string(h.Actor)))
	add("Id", quote(h.ID))
	for _, skill := range h.Skills {
		add("Skill", quote(skill))
	}
	add("Into", quote(h.Into))
	for _, move := range h.Moves {
		add("Move", quote(move.From)+arrow+quote(move.To))
	}
	for _, copied := range h.Copies {
		add("Copy", quote(copied.From)+arrow+quote(copied.To))
	}
	if !h.Reverts.IsZero() {
		add("Reverts", h.Reverts.String())
	}
	add("Run", quote(h.Run))
	add("Session", quote(h.Session))
	add("Tool", quote(h.Tool))
	for _, trailer := range h.Extra {
		add(trailer.Key, quote(trailer.Value))
	}
	return out.String()
}

func quote(value string) string {
	if value == text.Line(value) && utf8.ValidString(value) && !strings.HasPrefix(value, `"`) &&
		!strings.Contains(value, "->") {
		return value
	}
	return strings.ReplaceAll(strconv.Quote(value), "->", `-\x3e`)
}

func unquote(value string) string {
	if plain, err := strconv.Unquote(value); err == nil && value[0] == '"' {
		return plain
	}
	return value
}

// ParseHeader reads the header of any commit, curator's or not.
func ParseHeader(commit gitstore.Commit) Header {
	paragraphs := strings.Split(strings.TrimSpace(commit.Message), "\n\n")
	h := Header{Subject: paragraphs[0]}
	if commit.Author.Name != Nameless {
		h.Author = commit.Author.Name
	}
	body := paragraphs[1:]
	if last := len(body) - 1; last >= 0 && strings.Contains("\n"+body[last], "\n"+trailerPrefix) {
		for line := range strings.SplitSeq(body[last], "\n") {
			if key, value, _ := strings.Cut(line, ": "); strings.HasPrefix(key, trailerPrefix) {
				h.set(key[len(trailerPrefix):], value)
			}
		}
		body = body[:last]
	}
	if last := len(body) - 1; last >= 0 && h.Action != "" && strings.HasPrefix(body[last], "- ") {
		h.Details, body = strings.Split(body[last][2:], "\n- "), body[:last]
	}
	h.Reason = strings.Join(body, "\n\n")
	if _, rest, isRevert := strings.Cut(h.Reason, "This reverts commit "); isRevert && h.Action == "" {
		h.Action = Revert
		h.Reverts, _ = gitstore.ParseID(rest[:min(len(rest), 40)])
	}
	h.ID, h.Action, h.Actor = cmp.Or(h.ID, commit.ID.Short()), cmp.Or(h.Action, Commit), cmp.Or(h.Actor, Unknown)
	return h
}

func (h *Header) set(key, raw string) {
	value := unquote(raw)
	from, to, _ := strings.Cut(raw, arrow)
	switch key {
	case "Action":
		h.Action = Action(value)
	case "Actor":
		h.Actor = Actor(value)
	case "Id":
		h.ID = value
	case "Skill":
		h.Skills = append(h.Skills, value)
	case "Into":
		h.Into = value
	case "Move":
		h.Moves = appendValid(h.Moves, Move{unquote(from), unquote(to)})
	case "Copy":
		h.Copies = appendValid(h.Copies, Move{unquote(from), unquote(to)})
	case "Reverts":
		h.Reverts, _ = gitstore.ParseID(value)
	case "Run":
		h.Run = value
	case "Session":
		h.Session = value
	case "Tool":
		h.Tool = value
	default:
		h.Extra = append(h.Extra, Trailer{key, value})
	}
}

// appendValid drops a move that leaves the library: anyone who can commit can write a trailer.
func appendValid(moves []Move, move Move) []Move {
	if gitstore.ValidPath(move.From) && gitstore.ValidPath(move.To) {
		return append(moves, move)
	}
	return moves
}
