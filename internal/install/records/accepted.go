package records

import (
	"context"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/scan"
)

// acceptedKey is the trailer for the id of a finding that a person allows.
const acceptedKey = "Accepted"

// NoteAccepted records in a header that a person allows these findings.
func NoteAccepted(h *change.Header, findings []scan.Finding) {
	for _, f := range findings {
		h.Details = append(h.Details, "accepted "+f.String())
		h.Extra = append(h.Extra, change.Trailer{Key: acceptedKey, Value: f.ID})
	}
}

// AcceptedIDs returns the findings that a person has accepted in the history of some commits, which may be zero.
func AcceptedIDs(ctx context.Context, store *gitstore.Store, tips ...gitstore.ID) (ids []string, err error) {
	args := []string{"--grep=^Curator-" + acceptedKey + ":"}
	for _, tip := range tips {
		if !tip.IsZero() {
			args = append(args, tip.String())
		}
	}
	if len(args) == 1 {
		return nil, nil
	}
	commits, err := store.Log(ctx, append(args, "--")...)
	for _, commit := range commits {
		ids = append(ids, change.ParseHeader(commit).All(acceptedKey)...)
	}
	return ids, err
}
