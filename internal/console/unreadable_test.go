package console

import (
	"os"
	"sync/atomic"
	"testing"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/testenv"
)

func TestAFailedReadIsShownBesideTheSkills(t *testing.T) {
	home := testenv.Isolate(t)
	testenv.Write(t, home, map[string]string{"skills/tides/SKILL.md": skillText("tides", "High and low.")})
	propose(t, home, change.Intent{Action: change.Archive, Skills: []string{"tides"}})
	var untilFailure atomic.Int64
	gitstore.BeforeRead = func(string) error {
		if untilFailure.Add(-1) <= 0 {
			return os.ErrInvalid
		}
		return nil
	}
	t.Cleanup(func() { gitstore.BeforeRead = nil })
	s := serve(t, home)
	s.expect("/skills", "tides", "cannot read the history")
	s.stop()

	for read := int64(1); ; read++ {
		untilFailure.Store(read)
		state, err := s.loadLibrary(t.Context(), nil)
		if untilFailure.Load() > 0 {
			must(t, err)
			return
		}
		if err == nil || state.live != 1 {
			t.Errorf("with read %d failing: %d skills, and the error %v", read, state.live, err)
		}
	}
}
