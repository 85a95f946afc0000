const anyOf = (patterns: string[]) => `(?:${patterns.join("|")})`;

/** Headers that a protection service sets only on its own challenge. */
export const CHALLENGE_HEADERS: [name: string, value: RegExp, service: string][] = [
  ["cf-mitigated", /challenge/, "Cloudflare"],
  ["x-amzn-waf-action", /captcha|challenge/, "AWS WAF"],
  ["x-vercel-mitigated", /challenge|deny/, "Vercel"],
  ["sg-captcha", /challenge/, "SiteGround"],
];

/** Markup of a service's challenge itself, as opposed to the script that it adds to ordinary pages. */
export const CHALLENGE_MARKUP: [markup: RegExp, service: string][] = [
  [/_cf_chl_opt|cf-browser-verification|cf-captcha-container/, "Cloudflare"],
  [/(geo|ct)\.captcha-delivery\.com/, "DataDome"],
  [/id=["']?px-captcha/, "HUMAN"],
  [/Incapsula incident ID|distil_r_captcha|_Incapsula_Resource\?(?:SWJIYLWA=\w+,|SWUDNSAI=|CWUDNSAI=)/, "Imperva"],
  [/sec-if-cpt-container|[?&]bm-verify=|errors(\.|&#46;)edgesuite/, "Akamai"],
  [/window\.gokuProps/, "AWS WAF"],
  [/id=["']?anubis_challenge/, "Anubis"],
  [
    /\/ips\.js\?[^"'<>]{0,200}(?:x-kpsdk|KP_UID)|window\.KPSDK[^<]{0,500}<\/script>\s*<script src="[^"]{0,200}\/ips\.js/,
    "Kasada",
  ],
  [/sucuri_cloudproxy_js/, "Sucuri"],
  [/id=["']?wsidchk-form/, "Imunify360"],
];

/** A whole title or heading, or one part of it between separators. */
export const BLOCK_HEADING = new RegExp(
  `^(?:error |sorry,? |40[13]:? )?${anyOf([
    "access (?:to this (?:page|site|website) (?:has been|is|was) |is )?(?:denied|blocked)",
    "(?:you have|you've|your (?:ip|request|access) has) been (?:blocked|banned)",
    "request (?:blocked|rejected)",
    "just a moment(?:\\.{3}|…)",
    "client challenge",
    "vercel security checkpoint",
    "attention required",
    "pardon our interruption",
    "(?:robot|bot|human|captcha|browser) (?:check|verification|challenge|detected|required)",
    "(?:re|h)?captcha",
    "robot or human",
    "are you (?:a )?(?:robot|human|bot)",
    "ddos-guard",
    "zugriff verweigert",
    "accès (?:refusé|bloqué)",
    "acceso denegado",
    "accesso negato",
    "acesso negado",
    "toegang geweigerd",
    "доступ (?:запрещ[её]н|ограничен)",
    "вы не робот",
    "(?:人机|安全)验证",
    "访问被拒绝",
    "アクセスが拒否されました",
  ])}[ .!?…]*$`,
  "i",
);

/** What a challenge says to its visitor. */
export const BLOCK_SENTENCE = new RegExp(
  anyOf([
    "(?:verify|verifying|confirm|prove|make sure|making sure)(?: that)? you(?: are|'re) (?:a human|human|not a (?:ro)?bot)",
    "(?:complete|solve) the (?:captcha|security check|challenge)(?: below)? to (?:continue|access|proceed)",
    "please (?:complete|solve) (?:the|this) captcha",
    "(?:enter|type) the characters you see",
    "checking (?:your browser|if the site connection is secure)",
    "enable javascript and cookies to continue",
    "unusual (?:traffic|activity) from your (?!account|card)",
    "your request is being verified",
    "(?:^|\\. )request blocked\\.",
    "made us think (?:that )?you (?:were|are) a bot",
    "you are using automation tools",
    "the requested url was rejected",
    "(?:your (?:ip|ip address|request|access)|you) (?:has|have) been (?:temporarily )?blocked",
    "dass sie (?:ein mensch|kein (?:roboter|bot)) sind",
    "que vous (?:êtes (?:un )?humain|n'êtes pas un robot)",
    "que (?:eres (?:un )?humano|no eres un robot)",
    "что вы не робот",
  ]),
  "i",
);

/** A heading that proves nothing alone, but says what a CAPTCHA under it is for. */
export const VAGUE_HEADING = /security|verif|human|\b(ro)?bots?\b|captcha|one more step|before you|please wait/i;

export const CAPTCHA_WIDGET = /(?:^|\s)(?:g-recaptcha|h-captcha|cf-turnstile|frc-captcha|captcha)(?:\s|$)/i;

/** A form that is sent to a CAPTCHA's checker, whatever it shows. */
export const CAPTCHA_ACTION = /captcha/i;

/** Under a heading, this makes it a product's name. */
export const PRICE = /\p{Sc} ?\d|\d ?\p{Sc}/u;

/** A page that describes a product or an article to machines is content, whatever it is called. */
export const CONTENT_MARKUP =
  /"@type"\s*:\s*"(?:Product|Book|Movie|\w{0,12}Article|BlogPosting)"|schema\.org\/(?:Product|Book|Article)|<article[\s>]/;
