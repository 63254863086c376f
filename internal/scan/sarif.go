package scan

import (
	"encoding/json"
	"io"
	"net/url"
	"path"
	"slices"
)

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

type sarifSuppression struct {
	Kind string `json:"kind"`
}

type sarifResult struct {
	RuleID       string             `json:"ruleId"`
	Level        string             `json:"level"`
	Message      sarifText          `json:"message"`
	Locations    [1]sarifLocation   `json:"locations"`
	Fingerprints map[string]string  `json:"fingerprints"`
	Suppressions []sarifSuppression `json:"suppressions,omitempty"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

// WriteSARIF writes the report as SARIF 2.1.0. Paths are given under the slash-separated folder base.
func (r Report) WriteSARIF(w io.Writer, base string) error {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name = "curator"
	for _, rule := range builtInRules().rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{rule.ID, sarifText{rule.Why}})
	}
	for _, f := range r.Findings {
		result := sarifResult{
			RuleID: f.Rule, Level: "note", Message: sarifText{f.Why},
			Fingerprints: map[string]string{"curator/v1": f.ID},
		}
		if i := slices.Index([]Severity{Critical, High}, f.Severity); i >= 0 {
			result.Level = []string{"error", "warning"}[i]
		}
		if f.Accepted {
			result.Suppressions = []sarifSuppression{{"external"}}
		}
		at := &result.Locations[0].Physical
		at.Artifact.URI, at.Region.StartLine = (&url.URL{Path: path.Join(base, f.File)}).String(), f.Line
		run.Results = append(run.Results, result)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}
