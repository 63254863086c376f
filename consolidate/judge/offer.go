package judge

import (
	"slices"
	"strings"

	"curator/internal/llm"
	"curator/internal/secrets"
	"curator/internal/text"
)

// An Offer is one group for the model to judge.
type Offer struct {
	// Why says what the skills have in common.
	Why    string `json:"why"`
	Skills []Card `json:"skills"`
}

// A Card sums up a skill in about 200 tokens.
type Card struct {
	Path        string   `json:"path"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Sections    []string `json:"sections,omitempty"`
	Opening     string   `json:"opening,omitempty"`
	// Holds names the skills that were merged into this one earlier in the run.
	Holds []string `json:"holds,omitempty"`
}

// NewCard sums up a skill from its body. Keys in it are masked: the card leaves the machine.
func NewCard(path, name, description, body string) Card {
	const maxSections, maxOpening = 8, 200
	card := Card{Path: path, Name: name, Description: secrets.Excerpt(description, 300)}
	var prose strings.Builder
	fenced := false
	for line := range strings.Lines(secrets.Mask(body)) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case !fenced && strings.HasPrefix(line, "#"):
			if len(card.Sections) < maxSections {
				card.Sections = append(card.Sections, secrets.Excerpt(strings.TrimLeft(line, "#"), 40))
			}
		case prose.Len() < 4*maxOpening:
			prose.WriteString(line + " ")
		}
	}
	card.Opening = secrets.Excerpt(prose.String(), maxOpening)
	return card
}

// A batch is the offers of one conversation.
type batch []Offer

// message is JSON, so that no skill's text can pass for ours.
func (b batch) message() string {
	return "Judge these groups of skills.\n" + encode(struct {
		Groups batch `json:"groups"`
	}{b})
}

func encode(value any) string { return text.JSON(value, "") }

const (
	// Past these a model starts to skip groups, however large its window.
	maxBatchTokens = 16_000
	maxBatchOffers = 16
	// mergeTokens is about what one call of skill_merge takes to write.
	mergeTokens = 300
)

// pack fills batches in order. Half of the room stays free for the conversation that follows.
func pack(offers []Offer, room, replyTokens int) []batch {
	maxTokens := min(room/2, maxBatchTokens)
	maxOffers := min(max(replyTokens/mergeTokens, 1), maxBatchOffers)
	var batches []batch
	used := 0
	for _, offer := range offers {
		cost := llm.EstimateTokens(encode(offer))
		if cost > maxTokens {
			offer = offer.brief()
			cost = llm.EstimateTokens(encode(offer))
		}
		if last := len(batches) - 1; last >= 0 && used+cost <= maxTokens && len(batches[last]) < maxOffers {
			batches[last], used = append(batches[last], offer), used+cost
		} else {
			batches, used = append(batches, batch{offer}), cost
		}
	}
	return batches
}

// brief keeps only what an agent's index would show, and a little more.
func (o Offer) brief() Offer {
	o.Skills = slices.Clone(o.Skills)
	for i, card := range o.Skills {
		o.Skills[i] = Card{Path: card.Path, Name: card.Name, Description: text.Cut(card.Description, 100)}
	}
	return o
}

// smaller returns batches that each ask less of the model than b, or none if b cannot shrink.
func (b batch) smaller() []batch {
	if len(b) > 1 {
		return []batch{b[:len(b)/2], b[len(b)/2:]}
	}
	if brief := b[0].brief(); encode(brief) != encode(b[0]) {
		return []batch{{brief}}
	}
	return nil
}
