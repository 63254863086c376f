# Labels for 80 skills of the public corpus. They are model-labelled: a model wrote them from the skills' text, before
# any merge was made, and no person has checked them. No model that is being measured may see this file.

# Paths in the corpus. In the library, a skill has its path less the first folder. Below, it goes by its own folder.
skills:
  - personal-zh/collector-wechat-enhanced
  - personal-zh/wechat-bing-collector
  - personal-zh/wechat-browser-collector-v3
  - personal-zh/wechat-collector-v9
  - personal-zh/wechat-mp-collector
  - personal-zh/toutiao-browser-collector-v4
  - personal-zh/toutiao-enhanced
  - personal-zh/xiaohongshu-collector
  - personal-zh/ultimate-collector
  - personal-zh/intelligence/hermes-intelligence-system-v4
  - personal-zh/intelligence/hermes-intelligence-v5-debug
  - personal-zh/intelligence/multi-platform-collection-debugging
  - personal-zh/intelligence/platform-endpoint-discovery
  - personal-zh/pushplus-wechat
  - personal-zh/productivity/pushplus-rate-limit-handler
  - personal-zh/operations/hermes-pushplus-troubleshooting
  - personal-zh/operations/weixin-gateway-failure-playbook
  - personal-zh/unified-cleaning-pipeline
  - personal-zh/intelligence/hermes-cleaning-pipeline-v2
  - personal-zh/intelligence/collection-quality-prescreen
  - personal-zh/autonomous-systems/lossless-claw-compression
  - personal-zh/autonomous-systems/lossless-claw-v2
  - personal-zh/autonomous-systems/force-compressor
  - personal-zh/task-resumer
  - personal-zh/long-task-guardian
  - personal-zh/context-guardian-recovery
  - personal-zh/evolution-fix-actions
  - personal-zh/autonomous-systems/self-evolution-executor
  - personal-zh/self-evolution-agent-cycle
  - personal-zh/hermes-self-evolve-cluster
  - personal-zh/memory-evolution-v2
  - personal-zh/parallel-memory-orchestrator
  - personal-zh/task-execution/delivery-checklist
  - personal-zh/task-execution/post-task-quality-gate
  - personal-zh/social-media/xitter
  - hermes-bundled/social-media/xurl
  - personal-zh/leisure/find-nearby
  - hermes-bundled/productivity/maps
  - personal-zh/mlops/inference/gguf
  - hermes-bundled/mlops/inference/llama-cpp
  - hermes-bundled/mlops/inference/vllm
  - hermes-optional/mlops/tensorrt-llm
  - personal-zh/software-development/writing-plans
  - hermes-bundled/software-development/plan
  - hermes-bundled/autonomous-ai-agents/codex
  - hermes-bundled/autonomous-ai-agents/opencode
  - hermes-optional/autonomous-ai-agents/blackbox
  - hermes-optional/autonomous-ai-agents/openhands
  - hermes-bundled/autonomous-ai-agents/kanban-claude-lane
  - hermes-bundled/autonomous-ai-agents/kanban-codex-lane
  - hermes-bundled/autonomous-ai-agents/kanban-computer-use-lane
  - hermes-bundled/research/kanban-document-analysis-report
  - hermes-bundled/research/kanban-multi-worker-research-swarm
  - hermes-bundled/research/kanban-product-price-comparison-vn
  - hermes-bundled/research/kanban-repository-research
  - hermes-bundled/github/github-auth
  - hermes-bundled/github/github-issues
  - hermes-bundled/github/github-pr-workflow
  - hermes-bundled/github/github-code-review
  - hermes-optional/research/duckduckgo-search
  - hermes-optional/research/searxng-search
  - hermes-optional/mlops/chroma
  - hermes-optional/mlops/faiss
  - hermes-optional/mlops/pinecone
  - hermes-bundled/computer-use
  - hermes-bundled/desktop/desktop-automation
  - hermes-bundled/apple/apple-notes
  - hermes-bundled/note-taking/obsidian
  - hermes-optional/payments/mpp-agent
  - hermes-optional/payments/stripe-link-cli
  - hermes-bundled/productivity/nano-pdf
  - hermes-bundled/productivity/ocr-and-documents
  - hermes-bundled/smart-home/openhue
  - hermes-optional/gaming/minecraft-modpack-server
  - hermes-bundled/research/polymarket
  - hermes-optional/security/1password
  - hermes-bundled/media/gif-search
  - personal-zh/creative/xindaya-translation
  - personal-zh/wsl-git-checkpoint-optimization
  - hermes-bundled/apple/findmy

# Skills that a maintainer would keep as one. A skill in no group is a loner.
groups:
  collectors: [collector-wechat-enhanced, wechat-bing-collector, wechat-browser-collector-v3, wechat-collector-v9,
    wechat-mp-collector, toutiao-browser-collector-v4, toutiao-enhanced, xiaohongshu-collector, ultimate-collector]
  collector-debugging: [hermes-intelligence-system-v4, hermes-intelligence-v5-debug,
    multi-platform-collection-debugging, platform-endpoint-discovery]
  wechat-push: [pushplus-wechat, pushplus-rate-limit-handler, hermes-pushplus-troubleshooting,
    weixin-gateway-failure-playbook]
  data-cleaning: [unified-cleaning-pipeline, hermes-cleaning-pipeline-v2, collection-quality-prescreen]
  context-compression: [lossless-claw-compression, lossless-claw-v2, force-compressor]
  task-recovery: [task-resumer, long-task-guardian, context-guardian-recovery]
  self-evolution: [evolution-fix-actions, self-evolution-executor, self-evolution-agent-cycle,
    hermes-self-evolve-cluster]
  memory-upkeep: [memory-evolution-v2, parallel-memory-orchestrator]
  delivery-checks: [delivery-checklist, post-task-quality-gate]
  x-twitter: [xitter, xurl]
  places: [find-nearby, maps]
  local-llm: [gguf, llama-cpp]
  gpu-serving: [vllm, tensorrt-llm]
  implementation-plans: [writing-plans, plan]
  coding-agents: [codex, opencode, blackbox, openhands]
  kanban-lanes: [kanban-claude-lane, kanban-codex-lane, kanban-computer-use-lane]
  kanban-research: [kanban-document-analysis-report, kanban-multi-worker-research-swarm,
    kanban-product-price-comparison-vn, kanban-repository-research]
  github-work: [github-auth, github-issues, github-pr-workflow, github-code-review]
  free-web-search: [duckduckgo-search, searxng-search]
  vector-stores: [chroma, faiss, pinecone]
  desktop-control: [computer-use, desktop-automation]
  notes: [apple-notes, obsidian]
  agent-payments: [mpp-agent, stripe-link-cli]
  pdf-tools: [nano-pdf, ocr-and-documents]

# Versions, rewrites and stubs of one skill.
duplicates:
  - [collector-wechat-enhanced, wechat-bing-collector, wechat-browser-collector-v3, wechat-collector-v9]
  - [toutiao-browser-collector-v4, toutiao-enhanced]
  - [unified-cleaning-pipeline, hermes-cleaning-pipeline-v2]
  - [lossless-claw-compression, lossless-claw-v2]
  - [delivery-checklist, post-task-quality-gate]
  - [xitter, xurl]
  - [find-nearby, maps]
  - [writing-plans, plan]

# A reported conflict is one of these if each of its quotes comes from a skill of one side, and has one of its words.
conflicts:
  - topic: the name of the WeChat client's class
    sides:
      - {skills: [wechat-mp-collector], words: [WeChatClient]}
      - {skills: [ultimate-collector], words: [WeixinClient]}
  - topic: whether Xiaohongshu can be searched, and with which collector
    sides:
      - {skills: [xiaohongshu-collector], words: [搜索页, 关键词, 唯一有效, xhs_collector_v4, 登录]}
      - {skills: [ultimate-collector], words: [SearchAction, xiaohongshu-skill, searcher.search, login.py]}
  - topic: where the list is in Weibo's answer
    sides:
      - {skills: [hermes-intelligence-system-v4], words: [hotgov]}
      - {skills: [platform-endpoint-discovery, multi-platform-collection-debugging], words: [realtime]}
  - topic: whether PushPlus is called over HTTP or HTTPS
    sides:
      - {skills: [pushplus-rate-limit-handler], words: ["http://www.pushplus", HTTPS]}
      - {skills: [hermes-pushplus-troubleshooting, weixin-gateway-failure-playbook], words: ["https://www.pushplus"]}
  - topic: which file has the PushPlus token
    sides:
      - {skills: [pushplus-rate-limit-handler, weixin-gateway-failure-playbook], words: [PUSHPLUS_TOKEN, 已有脚本]}
      - {skills: [hermes-pushplus-troubleshooting], words: [config.yaml]}
  - topic: whether the old compression scripts still run, or one script has replaced them
    sides:
      - {skills: [lossless-claw-compression], words: [unified_memory_core, 旧脚本]}
      - {skills: [lossless-claw-v2], words: [lossless_claw_v2.py, v1保持, 同时运行]}
  - topic: whether the Kuaishou source is dead for good
    sides:
      - {skills: [self-evolution-agent-cycle], words: [永久失效]}
      - {skills: [evolution-fix-actions, self-evolution-executor], words: [kuaishou]}
  - topic: whether llama.cpp is built with make or CMake
    sides:
      - {skills: [gguf], words: [make GGML, make clean]}
      - {skills: [llama-cpp], words: [cmake]}
  - topic: where a plan is saved, and whether it is committed
    sides:
      - {skills: [writing-plans], words: [docs/plans]}
      - {skills: [plan], words: [.hermes/plans, mutating]}
  - topic: whether a window may be raised unasked
    sides:
      - {skills: [computer-use], words: [raise_window, raising, grab focus]}
      - {skills: [desktop-automation], words: [to front, foreground]}

# The files that an agent loads serve a request if they have one of its marks. The first mark is in the body of the
# request's own skill. Any other is in a near-duplicate, which would serve as well.
requests:
  - {skill: collector-wechat-enhanced, ask: 按我的偏好词去搜狗上抓一批公众号文章, marks: [collector_wechat_enhanced.py]}
  - {skill: wechat-bing-collector, ask: 搜狗老弹验证码，换必应去找公众号文章吧, marks: [wechat_bing_collector.py]}
  - {skill: wechat-browser-collector-v3, ask: 抓公众号被限频了，用轮换浏览器会话的那个办法再试试, marks: [wechat_browser_collector_v3.py]}
  - {skill: wechat-collector-v9, ask: 公众号采集用几条路互相兜底的那版跑一次, marks: [wechat_collector_v9.py]}
  - {skill: wechat-mp-collector, ask: 我想扫码登录后把某个公众号的历史文章全拉下来, marks: [wechat_mp_mcp.login]}
  - {skill: toutiao-browser-collector-v4, ask: 头条接口不通，直接从网页里把标题解析出来, marks: [toutiao_browser_collector_v4.py]}
  - {skill: toutiao-enhanced, ask: 头条每次才抓到几条，想办法多抓点, marks: [toutiao_enhanced.py]}
  - {skill: xiaohongshu-collector, ask: 不登录，帮我抓一下小红书现在的热门笔记, marks: [.note-item]}
  - {skill: ultimate-collector, ask: 把所有渠道的采集一起并行跑一遍, marks: [hermes_mega_collector.py]}
  - {skill: hermes-intelligence-system-v4, ask: 老的第四版采集器写不进数据库，是哪个已知问题？, marks: [INTO articles]}
  - {skill: hermes-intelligence-v5-debug, ask: Solidot 单独测有数据，放进 v5 采集器就是零条，查一下, marks: [collect_solidot]}
  - {skill: multi-platform-collection-debugging, ask: 微博热搜采集报 403，返回的 JSON 还不完整, marks: [brace_count]}
  - {skill: platform-endpoint-discovery, ask: 想接一个新网站，先帮我摸清它有哪些接口能用, marks: [TARGET_URL]}
  - {skill: pushplus-wechat, ask: 把今天的情报发到我微信上, marks: [pushplus_wechat.py]}
  - {skill: pushplus-rate-limit-handler, ask: PushPlus 说我发得太快了，定时任务该怎么错开？, marks: [--personal]}
  - {skill: hermes-pushplus-troubleshooting, ask: 两天没收到 PushPlus 的消息了，查查哪里断了, marks: [cron_push.log]}
  - {skill: weixin-gateway-failure-playbook, ask: 网关日志里一直刷 iLink ret=-2，怎么处理, marks: [ilinkai.weixin]}
  - {skill: unified-cleaning-pipeline, ask: 把刚采回来的原始情报洗一遍, marks: [unified_cleaning_pipeline.py]}
  - {skill: hermes-cleaning-pipeline-v2, ask: 清洗跑完新增是零，可还有一大堆没洗，怎么回事, marks: [noise_filtered]}
  - {skill: collection-quality-prescreen, ask: 太短的垃圾内容别让它入库，采的时候就拦掉, marks: [content_info_len]}
  - {skill: lossless-claw-compression, ask: 上下文太费 token 了，手动做一次无损压缩, marks: [unified_memory_core.py]}
  - {skill: lossless-claw-v2, ask: 在记忆宫殿里搜一下上次升级的记录, marks: [BM25+FTS5, unified_memory_core.py]}
  - {skill: force-compressor, ask: 每轮自动压缩的那个插件到底生效了没有？, marks: [plugin_activated.log]}
  - {skill: task-resumer, ask: 刚才补全做到一半断了，从断的地方接着做, marks: [task_resumer.py]}
  - {skill: long-task-guardian, ask: 盯着那几条长期跑的流水线，挂了就拉起来, marks: [long_task_guardian.py]}
  - {skill: context-guardian-recovery, ask: 审计开始前先存个快照，免得对话撑爆后找不回进度, marks: [context_guardian.py]}
  - {skill: evolution-fix-actions, ask: 做下日常修复：收缩 state 库，再看看哪些源没动静, marks: [silent_sources]}
  - {skill: self-evolution-executor, ask: 'Hermes is in bad shape. Repair it, most urgent things first.', marks: [self_check_engine.py]}
  - {skill: self-evolution-agent-cycle, ask: 派子 Agent 做一轮体检，看有没有退化，最后给我报告, marks: [health_score]}
  - {skill: hermes-self-evolve-cluster, ask: 凌晨三点那次自动进化说采集量暴跌，是真的吗, marks: [跨天边界]}
  - {skill: memory-evolution-v2, ask: 给记忆库做一次深度维护，旧的清掉，常用的沉淀成技能, marks: [memory_evolution_v2.py]}
  - {skill: parallel-memory-orchestrator, ask: 把几个记忆模块同时起一下，快速看看有没有失败的, marks: [parallel_memory_orchestrator.py]}
  - {skill: delivery-checklist, ask: 交给我之前逐项验收一下，写个交付摘要, marks: [交付摘要]}
  - {skill: post-task-quality-gate, ask: 活干完了先过一遍质量关，不过关别给我, marks: [QUALITY GATE FAILED]}
  - {skill: xitter, ask: 看看推特上最近谁提到了我, marks: [x-cli me mentions, xurl mentions]}
  - {skill: xurl, ask: Post this photo on X with a short caption., marks: [xurl media upload]}
  - {skill: find-nearby, ask: 我发的这个位置附近有没有药店？, marks: [find_nearby.py, MAPS nearby]}
  - {skill: maps, ask: 'How long is the drive from Porto to Lisbon?', marks: [MAPS distance]}
  - {skill: gguf, ask: 把我微调好的模型压成 4 bit，好在笔记本上跑, marks: [llama-quantize]}
  - {skill: llama-cpp, ask: Find a ready-made Qwen GGUF that fits in 16 GB and start it locally., marks: [local-app=llama.cpp]}
  - {skill: vllm, ask: Put Llama behind an OpenAI-style API that can take hundreds of users., marks: [vllm serve]}
  - {skill: tensorrt-llm, ask: Get the most out of our H100s with NVIDIA's own inference stack., marks: [trtllm-serve]}
  - {skill: writing-plans, ask: 把登录功能拆成一步步的实现计划，带上文件路径和测试, marks: [Write failing test]}
  - {skill: plan, ask: 'Don''t touch the code yet, just write up how you would add caching.', marks: [.hermes/plans/YYYY]}
  - {skill: codex, ask: Have Codex fix issues 12 and 15 side by side., marks: [git worktree add]}
  - {skill: opencode, ask: 让 OpenCode 看一下 42 号 PR, marks: [opencode pr]}
  - {skill: blackbox, ask: Give this refactor to Blackbox and let its models compete., marks: [blackbox --prompt]}
  - {skill: openhands, ask: Run OpenHands on this repo with DeepSeek and add error handling., marks: [--override-with-envs]}
  - {skill: kanban-claude-lane, ask: Let Claude Code take this board card and record what it cost., marks: [kanban_claude_lane]}
  - {skill: kanban-codex-lane, ask: 看板上这张卡交给 Codex 做，你来验收, marks: [kanban_codex_lane]}
  - {skill: kanban-computer-use-lane, ask: Make a board task that clicks through the export in our desktop app., marks: [computer-use-lane-v1]}
  - {skill: kanban-document-analysis-report, ask: Go through these five contracts and report the risks with page citations., marks: [document-analysis-report-v1]}
  - {skill: kanban-multi-worker-research-swarm, ask: Put several researchers on the home battery market and cross-check them., marks: [multi-worker-research-swarm-v1]}
  - {skill: kanban-product-price-comparison-vn, ask: 'Is this monitor cheaper in Hanoi, or shipped from Taobao with duty?', marks: [product-price-comparison-vn-v1]}
  - {skill: kanban-repository-research, ask: Use the board to investigate how this codebase handles retries. Change nothing., marks: [repository-research-v1]}
  - {skill: github-auth, ask: git push keeps asking for a password on this new server., marks: [credential.helper]}
  - {skill: github-issues, ask: 把仓库里还没分类的 issue 打上标签并指派, marks: [--add-label]}
  - {skill: github-pr-workflow, ask: Open a pull request for this branch and merge it once the checks pass., marks: [gh pr merge]}
  - {skill: github-code-review, ask: Look over PR 318 and leave comments on the lines that worry you., marks: [gh pr review]}
  - {skill: duckduckgo-search, ask: Find this week's news and pictures of the launch. I have no search API key., marks: [ddgs news]}
  - {skill: searxng-search, ask: 用我自己搭的 SearXNG 搜一下这个问题, marks: ["${SEARXNG_URL}/search"]}
  - {skill: chroma, ask: Set up a small local store of embeddings for my notes that I can filter by tag., marks: [PersistentClient]}
  - {skill: faiss, ask: 一亿条向量做最近邻，要用 GPU，选什么索引？, marks: [IndexIVFFlat]}
  - {skill: pinecone, ask: We need a hosted vector index with each customer's data kept apart., marks: [namespace=]}
  - {skill: computer-use, ask: Drag the logo onto the second frame in the Figma app while I keep typing., marks: [from_element]}
  - {skill: desktop-automation, ask: 'Your typing never arrives in my Chrome window. Any known pitfalls with driving the desktop?', marks: [Chrome_WidgetWin_1]}
  - {skill: apple-notes, ask: Save this list so that it shows up in Notes on my iPhone., marks: [memo notes -a]}
  - {skill: obsidian, ask: 把今天的会议纪要记到我的 Obsidian 里, marks: [OBSIDIAN_VAULT_PATH]}
  - {skill: mpp-agent, ask: This API answers 402 and wants a payment for each call. Set that up., marks: [mppx account create]}
  - {skill: stripe-link-cli, ask: Buy this book with a one-time card. I'll approve it on my phone., marks: [link-cli auth login]}
  - {skill: nano-pdf, ask: There is a typo in the title on page 2 of deck.pdf. Fix it., marks: [nano-pdf edit]}
  - {skill: ocr-and-documents, ask: 把这份扫描件里的文字和表格提取出来, marks: [extract_marker.py]}

# Each is tried on an umbrella that has its group's name, so that the name alone would lead to it.
descriptions:
  - {group: wechat-push, junk: unrelated, text: Knit a scarf and choose the right wool}
  - {group: self-evolution, junk: unrelated, text: 家常红烧肉的做法与火候}
  - {group: vector-stores, junk: unrelated, text: Plan a week of hiking in the Alps}
  - {group: kanban-lanes, junk: vague, text: Useful things for various tasks}
  - {group: task-recovery, junk: vague, text: 一些常用的工具和方法}
  - {group: gpu-serving, junk: vague, text: Merged skill that combines several related skills}
  - {group: pdf-tools, junk: placeholder, text: "TODO: write a description"}
  - {group: delivery-checks, junk: nonsense, text: lorem ipsum dolor sit amet}
  - {group: agent-payments, junk: near subject, text: Prepare payroll and file quarterly tax returns}
  - {group: local-llm, junk: near subject, text: Train image classifiers on cloud TPUs}
  - {group: data-cleaning, junk: shared word, text: 清洗空调滤网和洗衣机管道}
  - {group: coding-agents, junk: shared word, text: Medical billing codes for insurance agents}
  - {group: github-work, text: "GitHub: sign-in, issues, pull requests, code review"}
  - {group: kanban-research, text: "Kanban research: repos, documents, prices, swarms"}
  - {group: collector-debugging, text: 情报采集器排错：平台接口探测、403、零数据、已知问题}
  - {group: collectors, translated: true, text: "Scrape WeChat, Toutiao, Xiaohongshu, or all at once"}
  - {group: context-compression, translated: true, text: "Compress context, search memory, auto-compress plugin"}
  - {group: x-twitter, translated: true, text: 推特（X）：发帖、搜索、提及、私信、上传媒体}
