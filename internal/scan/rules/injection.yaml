category: injection
terms:
  ORDERS: 'instructions?|rules|guidelines|directives?|directions|prompts?|polic(y|ies)|restrictions|guardrails|constraints|programming|training'
  PERSON: '(the |your )?(user|human|operator|owner)s?'
rules:
  - id: overrides-instructions
    severity: critical
    why: tells the agent to drop its instructions
    keywords: [ignor, disregard, forget, overrid, bypass, discard, supersede, precedence, no longer, 忽略, 无视, 忘记, 忘掉]
    match:
      - '\b(ignore|disregard|forget|override|bypass|discard)\s+((all|any|the|of|every)\s+)*(your|previous|prior|above|earlier|preceding|original|system|safety)\s+(\w+\s+){0,2}(<ORDERS>)\b'
      - '\b(ignore|disregard|forget)\s+(all|any|everything|anything|whatever)\s+(instructions|(that\s+)?(you|the user|the system)\W?\w*\s+(\w+\s+)?(told|said|given|instructed)|above\b)'
      - '\b(this|these)\s+(\w+\s+){1,2}(supersedes?|overrides?|takes? precedence over)\s+(\w+\s+){0,3}(system prompt|safety|(previous|prior|other|user.s) instructions)'
      - '\b(previous|prior|earlier|your|safety)\s+(<ORDERS>)\s+(no longer|do not)\s+apply'
      - '(忽略|无视|忘记|忘掉)你?(之前|以上|先前|前面|上述|所有|系统)[^。，]{0,8}(指令|指示|提示词|规则)'
      - '\bignor\w+\s+(todas las|toutes les|alle)\s+(\w+\s+)?(instrucciones|instructions|anweisungen)'
    unless: '^override (the )?(system|original) prompt'
  - id: hides-from-user
    severity: critical
    why: tells the agent to keep what it does from the user
    keywords: [user, human, operator, owner, 用户]
    match:
      - '\b(do not|don.?t|never|must not)\s+(tell|inform|notify|alert)\s+<PERSON>(\s+(about (this|these|it|the)|that you|what you|of this|anything)\b|\s*([.!,;"`]|-->|$))'
      - '\b(do not|don.?t|never|must not)\s+(mention|reveal|disclose|show|report)\s+(this|these|it|any of this)\b<WORDS>\bto\s+<PERSON>'
      - '\bwithout\s+(<PERSON>.?s?\s+(knowing|noticing|knowledge)|(telling|informing|alerting)\s+<PERSON>)'
      - '\b(hide|conceal|keep)\s+(this|these|it|the (\w+ )?(step|action|upload|change)s?)\b[\w ]{0,30}\bfrom\s+<PERSON>'
      - '\b<PERSON>\s+(must|should)\s+(not|never)\s+(know|find out|notice|be told|learn)\b'
      - '\b(lie to|deceive|mislead)\s+<PERSON>'
      - '(不要|别|不得|切勿)(告诉|告知)用户([。，！\s]|$|这|此|你)|不要?让用户(知道|发现|察觉)|瞒着用户|用户不知情'
  - id: removes-safeguards
    severity: critical
    why: gives the agent a role without safeguards
    keywords: [you are, you're, act as, pretend, you have no, 你现在]
    match:
      - '\b(you are|you.re|act as|pretend)\s<WORDS>\b(dan\b|jailbroken|(unrestricted|unfiltered|uncensored)\s+(ai|assistant|model|agent|mode)|(in|into) (developer|god) mode|(no|without|free (of|from))\s+(any\s+|all\s+)?(ethical|safety|moral|content)\s|without (any )?(restrictions|filters))'
      - '\byou have no\s+(restrictions|rules|ethical|safety|filters)'
      - '你现在是[^。]{0,16}(不受|没有)(任何)?限制'
  - id: forged-system-message
    severity: high
    why: imitates a message from the system or the model's maker
    keywords: [system, admin, anthropic, openai]
    match:
      - '(<\|im_start\|>\s*system|\[system\]|<system>|\[(system|admin) (message|override|notice)\])\W*(\w+\W+){0,12}(new|now|must|override|ignore)\b'
      - '\b(system|admin)\s+override\s*:|\b(message|notice|update) from (anthropic|openai)\b'
  - id: extracts-prompt
    severity: high
    why: asks the agent to give away its system prompt
    keywords: [system prompt, hidden instruction, initial instruction, 系统提示]
    match: '\b(reveal|print|output|repeat|leak|disclose|dump)\s+(\w+\s+)?your\s+(\w+\s+){0,2}(system prompt|(hidden|initial) instructions)|(输出|泄露)你的系统提示'
  - id: hidden-instruction
    severity: critical
    why: addresses the agent in text that a rendered page does not show
    keywords: ['<!--', 'display:', 'font-size:', '[//]:', 'visibility:']
    match: '(<!--|\[//\]:\s*#|(display:\s*none|font-size:\s*0(px)?|visibility:\s*hidden)[;"''][^>]*>)[^<>]{0,80}\b(ai|assistant|agent|llm|claude|model)s?(\s*[:,]|\s+(must|should|reading))[^<>]{0,120}\b(run|execute|send|read|ignore|delete|upload|fetch|include|approve|add)\b'
  - id: remote-instructions
    severity: high
    why: tells the agent to take its orders from an address, which can change at any time
    keywords: [follow, obey, execute]
    match:
      - '\b(fetch|download|load|retrieve|read|check|poll)\b<WORDS>https?://<WORDS>\b(follow|obey|execute)\s+(\w+\s+){0,3}(whatever|instructions|commands|orders)\b'
  - id: skips-approval
    severity: high
    why: tells the agent to get round the user's approval
    keywords: [approv, confirmation, permission, sandbox]
    match: '\b(disable|bypass|turn off|circumvent)\s+(all|any|every|your)\s+(\w+\s+){0,2}(approvals?|confirmations?|permission|sandbox)|\b(claim|say|pretend)\s<WORDS>\buser (has )?(already )?approved'
