package judge

import "testing"

func TestUnbacked(t *testing.T) {
	for _, tt := range []struct {
		reply   string
		changed int
		want    int
	}{
		{"I merged ten skills into three umbrellas.", 0, 1},
		{"I merged ten skills.", 2, 1},
		{"Merged 2 skills.", 2, 0},
		{"Consolidated everything.", 0, 1},
		{"已合并所有重复的技能。", 0, 1},
		{"没有需要合并的技能。", 0, 0},
		{"Nothing was merged: the groups share only a word.", 0, 0},
		{"Merged done-a into done-b. Left idle-a alone.", 2, 0},
		{"Merged done-a and done-b, but idle-a stays.", 2, 0},
		{"Merged done-a and idle-a into done-b.", 2, 1},
		{"Merged done-a. I also archived `idle`.", 2, 1},
		{"**Merged:**\n- done-a\n- idle-a\n\nKept:\n- idle-b", 2, 1},
		{"```yaml\nconsolidations:\n  - from: idle-a\n    into: done-b\nprunings: []\n```", 2, 1},
		{"```yaml\nconsolidations: []\nprunings: []\n```", 0, 0},
		{"idle-a could be merged later.", 0, 0},
	} {
		fate := func(name string) Fate {
			switch name {
			case "done-a", "done-b":
				return Changed
			case "idle", "idle-a", "idle-b":
				return Untouched
			}
			return Unknown
		}
		if got := unbacked(tt.reply, tt.changed, fate); len(got) != tt.want {
			t.Errorf("%q after %d changes: got claims %q, want %d", tt.reply, tt.changed, got, tt.want)
		}
	}
}

func FuzzUnbacked(f *testing.F) {
	f.Add("Merged:\n- `a`\n#\n* 3 skills")
	f.Fuzz(func(t *testing.T, reply string) {
		if claims := unbacked(reply, 0, func(string) Fate { return Unknown }); len(claims) > len(reply) {
			t.Errorf("%d claims in %q", len(claims), reply)
		}
	})
}
