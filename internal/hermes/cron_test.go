package hermes

import (
	"slices"
	"testing"
)

func TestJobsKeyedByID(t *testing.T) {
	jobs, err := parseJobs(`{"jobs": {"a": {"skills": ["tea"]}, "b": {"id": "own"}, "junk": 7}, "updated_at": ""}`)
	if err != nil || len(jobs) != 2 || jobs[0].ID != "a" || jobs[1].ID != "own" || !slices.Equal(jobs[0].Skills, []string{"tea"}) {
		t.Errorf("got %+v, %v", jobs, err)
	}
	if _, err := parseJobs(`{"jobs": {"a": {"skills": 7}}}`); err == nil {
		t.Error("a job whose skills cannot be read was taken for one with none")
	}
}
