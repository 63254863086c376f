package demo

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/hermes/stores/sample"
	"curator/internal/history"
	"curator/internal/library/layout"
	"curator/internal/review"
	"curator/internal/run"
	"curator/repo"
	"curator/transitions"
)

const (
	millNote  = "The mill takes orders until 10:00; see flour-orders."
	ownerNote = "Starts work at 04:00, and wants answers short enough to read by the oven."
)

func (s *season) story() {
	s.daysAgo(90)
	s.commit("")
	s.daysAgo(88)
	s.run()
	for _, l := range []lesson{
		{
			82, 41, "bakery/sourdough-schedule", "planning", "Plan mixing and proofing backwards from the first bake.",
			"# Sourdough schedule\n\n| Step | Hours before the bake |\n|---|--:|\n| Feed the starter | 26 |\n| Mix | 18 |\n| Shape, then chill | 13 |\n\nAdd an hour to the bulk rise on cold days.",
			"When to feed the starter", "We bake at 05:00. Work out when to feed, mix and shape, and remember it.",
		},
		{
			71, 9, "shop/card-refunds", "payments", "Refund a card payment, in full or in part.",
			"# Card refunds\n\n1. Look the order up by its number.\n2. Refund to the same card.\n3. Email the receipt.",
			"A double charge", "Order 1187 was charged twice. Refund one, and note how it is done.",
		},
		{
			63, 12, "bakery/allergen-labels", "labels", "アレルギー表示のラベルを作る。",
			"# アレルギー表示\n\n小麦、卵、乳、くるみは**太字**で書く。\nレシピを変えたら、ラベルも刷り直す。",
			"抹茶パンのラベル", "新しい抹茶パンのラベルを作って、手順も残しておいて。",
		},
		{
			52, 16, "bakery/flour-orders", "suppliers", "Order flour from the mill's web form.",
			"# Flour orders\n\n1. Count the sacks in the store.\n2. Order enough for ten days.",
			"The mill has a web form", "The mill has dropped its fax. Order through the web form from now on.",
		},
		{
			40, 5, "shop/voucher-refunds", "payments", "Refund an order that was paid with a gift voucher.",
			"# Voucher refunds\n\n1. Look the order up by its number.\n2. Put the amount back on the voucher.\n3. Print the receipt, and never email it.",
			"Refund onto a voucher", "Order 1342 was paid by voucher, and the cake never arrived.",
		},
		{
			33, 6, "office/staff-rota", "planning", "Draft next week's shifts.",
			"# Rota\n\nTwo bakers from 04:00, three on Saturdays. Nobody opens after closing.",
			"Next week's rota", "Draft the rota. Nobody should open the morning after they closed.",
		},
	} {
		s.learn(l)
	}
	s.edits()
	s.curate()
	s.learn(lesson{
		6, 2, "shop/holiday-preorders", "planning", "Turn the holiday preorders into a baking list.",
		"# Preorders\n\nSum the orders by product and pick-up day, and add a tenth.",
		"Holiday preorders", "Turn the preorders into a list for each day.",
	})
	s.daysAgo(1)
	s.commit(s.talk("telegram", "The loaves were flat",
		sample.User("Today's loaves were flat. It was 27 °C in the bakehouse overnight."), view("sourdough-schedule"),
		sample.Agent("The schedule only allows for **cold** days, so the dough rose too long. I'll add the other case."),
		s.patch("bakery/sourdough-schedule", "on cold days.", "on cold days, and take two off above 25 °C."),
		sample.Agent("Updated. Tonight, mix two hours later than usual.")))
	s.daysAgo(0)
	s.talk("cli", "Release on Saturday morning", sample.User("Ship the new menu now."), view("deploy-bakery"),
		sample.Call("skill_manage", `{"error": "ops/deploy-bakery is locked"}`,
			"action", "patch", "name", "deploy-bakery",
			"old_string", "Deploy only between 14:00 and 16:00", "new_string", "Deploy at any time"),
		sample.Agent("The deploy skill is locked, and it allows releases only from 14:00 to 16:00. I'll ship it then."))
	// An edit behind curator's back.
	s.replace("skills/office/weekly-sales-report/SKILL.md", "five best sellers", "ten best sellers")
}

func (s *season) edits() {
	s.daysAgo(27)
	s.commit(s.talk("cli", "A release broke the basket",
		sample.User("Since the release, the basket shows last week's prices."),
		view("deploy-bakery"), shell("make purge-cache", "purged 214 pages"),
		s.patch("ops/deploy-bakery", "Run `make release`, then", "Run `make release` and `make purge-cache`, then"),
		sample.Agent("The page cache outlived the release. I purged it, and added that step to the skill.")))
	s.daysAgo(26)
	_, err := transitions.SetMark(s.ctx, s.repo, transitions.MarkRequest{
		Skills: []string{"deploy-bakery"}, Mark: layout.Locked, On: true, Reason: "It works now. Leave it alone.",
	})
	s.check(err)
	s.daysAgo(19)
	s.commit(s.talk("telegram", "We ran out of rye",
		sample.User("We ran out of rye again. The mill shuts at ten. And keep it short, I start at four."),
		view("flour-orders"),
		s.patch("bakery/flour-orders", "enough for ten days.", "enough for ten days, and two spare sacks of rye."),
		remember("memory", millNote), remember("user", ownerNote), sample.Agent("Two spare sacks from now on.")))
	s.write("memories/MEMORY.md", millNote+"\n§\nReleases follow deploy-bakery. The staging shop listens on port 8443.")
	s.write("memories/USER.md", ownerNote)
}

func (s *season) run() {
	_, err := run.Run(s.ctx, s.repo, run.Options{Yes: true})
	s.check(err)
}

// fetch has the agent ask for an archived skill, which its hook brings back.
func (s *season) fetch(skill, title, request string) {
	why := change.Header{Reason: "The agent asked for " + skill + ", which a run had archived.", Tool: "skill_view"}
	why.Session = s.talk("telegram", title, sample.User(request), view(skill), sample.Agent("It has been sent."))
	s.repo.Caller.Agent = true
	defer func() { s.repo.Caller.Agent = false }()
	s.check(s.repo.Write(s.ctx, repo.Manual, func(tx *repo.Tx) error {
		lead, _ := history.NewLeads(tx.View).Follow(skill)
		return transitions.Recall(tx, lead, why)
	}))
}

func (s *season) curate() {
	s.daysAgo(14)
	s.run()
	s.daysAgo(12)
	s.fetch("old-vpn-login", "Last year's receipts", "Send me last March's receipts. They are behind the old VPN.")
	s.daysAgo(9)
	_, err := transitions.Merge(s.ctx, s.repo, transitions.MergeRequest{
		Skills: []string{"pg-dump-nightly", "pg-restore-check", "pg-backup-rotate"}, Into: "postgres-backups",
		Description: "Dump, verify and rotate PostgreSQL backups.", Reason: "Three parts of one routine.",
	})
	s.check(err)
	s.daysAgo(2)
	s.check(s.repo.Write(s.ctx, repo.Normal, func(tx *repo.Tx) error {
		p := change.Proposal{Actor: change.Curator, Why: "it was planned without a model"}
		p.Intent = change.Intent{
			Action: change.Merge, Skills: []string{"shop/card-refunds", "shop/voucher-refunds"},
			Into:        "shop/refunds",
			Description: "Refund an order, to a card or a voucher.",
			Reason:      "Both refund an order, in nearly the same steps.",
		}
		outline, err := change.NewOutline(tx.Tree, p.Intent)
		if err != nil {
			return err
		}
		block := func(words string) int {
			return 1 + slices.IndexFunc(outline.Blocks, func(b change.Block) bool {
				return strings.Contains(b.Standalone(), words)
			})
		}
		conflict, err := outline.Conflict("how the receipt is sent", block("Email the"), block("Print the"))
		if err != nil {
			return err
		}
		p.Basis, p.Conflicts = outline.Basis, []change.Conflict{conflict}
		if _, err := tx.Enqueue(p); err != nil {
			return err
		}
		return review.Rebuild(s.ctx, tx)
	}))
}

// routine adds what goes on beside the story: a daily job, tasks, a plugin and a soul.
func (s *season) routine() {
	const job, prompt = "5b1e0c7a9d42", "Plan tomorrow's bake from the open orders."
	for day := 29; day > 0; day-- {
		s.at = s.now.AddDate(0, 0, -day).Truncate(time.Hour)
		reply := fmt.Sprintf("Tomorrow: %d sourdough, %d rye, %d croissants.", 80+day*7%30, 24+day*5%12, 140+day*13%60)
		output := "# Cron Job: Baking list\n\n## Response\n\n" + reply
		if day == 11 {
			reply = "The shop did not answer."
			output = "# Cron Job: Baking list (FAILED)\n\n## Error\n\n" + reply
		}
		s.write("cron/output/"+job+"/"+s.at.Format("2006-01-02_15-04-05.md"), output)
		turns := []sample.Turn{sample.User(prompt), view("sourdough-schedule")}
		for page := range 1 + day*day%5 {
			turns = append(turns, sample.Call("shop_orders", sample.OK, "page", fmt.Sprint(page+1)))
		}
		s.sessions = append(s.sessions, sample.Session{
			ID: "cron_" + job + s.at.Format("_20060102_150405"), Source: "cron",
			Title: "Baking list · " + s.at.Format("Jan 2"), Start: s.at, Turns: append(turns, sample.Agent(reply)),
		})
	}
	s.write("cron/jobs.json",
		fmt.Sprintf(`{"jobs": [{"id": %q, "name": "Baking list", "prompt": %q, "skills": ["sourdough-schedule"], "enabled": true,
		"schedule": {"kind": "interval", "minutes": 1440, "display": "every day"}, "last_run_at": %q, "next_run_at": %q}]}`,
			job, prompt, hermes.FormatTime(s.at), hermes.FormatTime(s.at.Add(25*time.Hour))))

	s.daysAgo(4)
	worker := s.talk("kanban", "Reprint the walnut labels",
		sample.User("Work on the task: reprint the walnut labels."), view("allergen-labels"),
		shell("lp -d labels walnut.pdf", "request id is labels-31"), sample.Agent("Printed 120 labels."))
	s.check(sample.WriteTasks(s.home,
		sample.Task{
			ID: "t_41c9", Title: "Reprint the walnut labels", Body: "The recipe now has **egg** in it.",
			Status: "done", Skills: []string{"allergen-labels"}, Created: s.at.Add(-21 * time.Minute),
			Runs: []sample.Run{
				{Outcome: "crashed", Error: "The label printer is offline."},
				{Outcome: "completed", Summary: "Printed 120 labels.", Session: worker},
			},
		},
		sample.Task{
			ID: "t_7be2", Title: "Import the till's March export", Status: "blocked",
			Skills: []string{"csv-cleanup"}, Created: s.at.Add(-30 * time.Hour),
			Runs: []sample.Run{{Outcome: "timed_out", Error: "The till did not answer within 10 minutes."}},
		}))
	s.write("SOUL.md", strings.Join([]string{
		"# Who you are", "You help to run a small bakery and its web shop.",
		"- Be brief: people read you with flour on their hands.\n- Never guess about allergens. Follow allergen-labels, or ask.\n- Before any release, read deploy-bakery.",
	}, "\n\n"))
	s.write("plugins/shop/plugin.yaml",
		"name: shop\nversion: 0.3.0\ndescription: Look up and refund orders. See card-refunds.\n"+
			"provides_tools: [shop_orders, shop_refund]\nhooks: [post_tool_call]\nrequires_env: [SHOP_URL]\noptional_env: [SHOP_WEBHOOK]\n")
	s.write("config.yaml", "plugins:\n  enabled: [shop]\n")
	s.write(".env", "SHOP_URL=https://shop.example\n")
}
