# English. common.yaml explains the format.

# Around the query
label_kind: |
  search|retrieval|specific|broad|general|generated|suggested|possible|potential|sample|example
  final|user|keyword|my|your|the|a|one|revised|corrected|new|first|english|relevant|standalone
label: |
  (?:<label_kind> ){0,3}(?:questions?|query|queries|keywords|search terms?)
  specific|broad|output|assistant|instruction|prompt
answer: |
  (?:(?:the|correct|short|expected|final) ){0,2}answer|ans|response|explanation|rationale|reasoning
  solution|options|choices
greeting: |
  sure(?: thing)?|certainly|of course|okay|ok|absolutely|alright|all right|got it|understood|great
  no problem|yes|here you go|happy to help
preamble: |
  (?:here(?: is| are|'s)|below (?:is|are)|the following (?:is|are))[^:?]{0,120}?(?:question|quer(?:y|ies)|one|suggestion)[^:?."“]{0,120}
  (?:based on|after|from|looking at|given|for) [^:?,]{1,60}, (?:here|I|you|a user|one|an? [^:?,]{0,30}(?:question|query))\b[^:?."“]{0,120}
  (?:an?|one|the|my) [^:?,]{0,40}(?:question|query)\b[^:?]{0,80}? (?:is|be)
  (?:a user|a reader|someone|one|you|I) (?:might|could|would|may|can) (?:ask|search(?: for)?|type)
  I(?: have|'ve| will|'ll| would|'d)? (?:generated?|written|write|created?|suggest|came up with)[^:?]{0,60}(?:question|query|following)[^:?.]{0,60}
chatter: |
  let me know|(?:I )?hope (?:this|that|it) helps|would you like|do you want me|shall I|feel free
  is there anything else|(?:this|the above) (?:question|query) (?:is|asks|targets|can|would|focuses)
  note:|\(note
refusal: |
  ^(?:I(?:'m| am) (?:\w+ )?(?:sorry|afraid)|sorry[,.!]|I apologi[sz]e|(?:my )?apologies[,.!]|unfortunately\b[^?]*$)
  as an ai(?: language model| model| assistant)?,|as a (?:large )?language model,|^I(?:'m| am) (?:just |only )?an? (?:ai|language model|text-based)
  ^(?:I|we)(?: can't| cannot| can not| won't| will not| couldn't| could not|(?:'m| am| was) (?:unable|not able) to) (?:\w+ )?(?:help|assist|generate|create|write|provide|produce|formulate|see|view|read|process|access|answer|comply|fulfil+|make|identify|determine|come up|do|find|extract|analy[sz]e|open)<about_task>
  ^I (?:don't|do not) (?:see|have|know)<about_task>|^I (?:must|have to) decline
  ^(?:unable to|cannot|can't|could not) (?:generate|create|write|formulate) (?:a |any )?(?:\w+ )?(?:question|query)
  no (?:\w+ )?(?:question|query|queries|questions) (?:can|could|is possible|generated|available)[^?]*$
  ^there(?: is|'s| are| isn't) (?:no|not enough|insufficient|nothing|enough) [^?]*(?:text|content|information|image|page|question|query)[^?]*$
  ^(?:no|not enough|insufficient) (?:\w+ )?(?:text|content|information|image|context)(?: (?:is |was )?(?:found|available|provided|detected|to|on|in)\b[^?]*|\W*)$
  ^(?:the|this) (?:\w+ )?<page> (?:is|appears|seems|looks|was)\b[^?]{0,30}(?:blank|empty|illegible|unreadable|blurry|blurred)[^?]*$
  ^(?:the|this) (?:\w+ )?<page> (?:does not|doesn't|contains no|has no|lacks)\b[^?]*$
  ^(?:please|(?:could|can) you(?: please)?) (?:provide|upload|share|attach|send) (?:me )?(?:the|an?|another|more) (?:\w+ )?(?:image|page|document|text|context|file)(?=[.?]|$| (?:you|so|for me|again))
  ^it (?:seems|looks|appears) (?:like |that )?(?:you|there|no|the <page>)\b[^?]*$
placeholder: |
  ^\W*(?:n/?a|none|null|nil|nan|undefined|unknown|todo|tbd|string|empty|blank|test|no|error|not applicable|not available|no (?:question|query|answer)|placeholder|x{3,})\W*$
  ^\W*(?:(?:insert|enter|write|type|put|add) )?(?:your|the|a) (?:\w+ )?(?:question|query)(?: goes)? here|^\W*(?:insert )?(?:question|query) (?:goes )?here
  lorem ipsum dolor|[\[{](?:insert[^\]}]{0,30}|topic|subject|company(?: name)?|product(?: name)?)[\]}]
  ^(?:write|generate|create) (?:a|one) (?:\w+ ){0,2}(?:question|query) (?:that|about|for|based on) (?:this|the (?:page|image|text))
unfinished: |
  ^<question_word> .*(?-i: (?:the|an|and|its|their))$|^what (?:is|are|was|were) the \w+ of$
multiple_choice: |
  (?:which|what|who|each|one|any|all|none) (?:one )?(?:of|among) (?:the following|these (?:options|statements|choices)|the (?:options|statements|choices) (?:below|above|given|listed))
  (?:all|none|which|both) of the (?:above|below)|^which (?:one )?of these|^true or false|true or false\W*$|^fill in the blanks?
  (?:choose|select|pick|circle|mark) (?:the (?:correct|best|right) (?:answer|option|statement|choice)|all that apply)
  which (?:statement|option|answer|choice) (?:below|is (?:not )?(?:true|correct|false|incorrect))|the following (?:options|statements|choices)|^option [a-e]\b
question_word: |
  what|which|who|whom|whose|when|where|why|how
request: |
  explain|describe|list|compare|summari[sz]e|provide|give|name|identify|outline|discuss|define|find
  show|tell|calculate|state|include|cite|elaborate|justify|specify|detail|mention|analy[sz]e
opener: |
  (?:(?:in|at|on|for|by|to|from|under|with|during|of) )?<question_word>
  is|are|was|were|do|does|did|can|could|should|would|will|has|have|(?:please |briefly )?<request>
joiner: |
  and|or|but|also|additionally|if so|then
follow_on: |
  (?:please|also,?|be sure to|make sure)\b|be (?:specific|concise|brief)|answer (?:in|with|briefly)|keep (?:it|your)
  (?:provide|give|include|cite|list|use) (?:\w+ ){0,3}(?:examples?|details|sources|reasons|evidence)
  (?:explain|justify|support|show) your|explain (?:why|briefly|in detail)\W*$|elaborate\W*$
how_to: |
  how (?:do|can|should|would|could) (?:I|you|we|one)|how to|(?:can|should) I
or: |
  or
task: |
  this|that|it|you|your|questions?|query|queries|requests?|answer|enough|<page>|<work>
you: |
  (?:could|can|would) you

# References to the page
picture: |
  images?|pictures?|photos?|photographs?|illustrations?|screenshots?|drawing
surface: |
  pages?|slides?|charts?|graphs?|diagrams?|maps?|posters?|infographics?|<picture>
page: |
  (?:(?:bar|pie|line|flow|scatter) ?)?(?:charts?|graphs?|plot(?= above| below))|<surface>|documents?|texts?|passages?|context
  tables?|figures?|excerpts?|extract|paragraphs?|articles?|reports?|pdf|snippets?|schematic|brochure|caption
  (?:information|data|content|details|material)(?= <given_after>| (?:in|on|from) (?:this|the <counted>))
  (?<=this )(?:section|chapter|form|manual|guide|sheet|datasheet|presentation|paper|scan|list|file|plot|leaflet|letter|book)
work: |
  study|paper|authors?|writer|survey|research|information|data|content|manual|presentation|section|chapter|source|material|guide|datasheet|list|letter|form
counted: |
  figures?|figs?\.?|tables?|tab\.|pages?|pp?\.|slide|chart|graph|diagram|exhibit|image|illustration
section: |
  section|chapter|paragraph
earlier: |
  (?:the )?above|below|earlier|here
given_before: |
  above|provided|given|attached|following|preceding|accompanying|supplied|enclosed|uploaded|aforementioned|displayed
given_after: |
  above|below|provided|given|shown|presented|attached|displayed|supplied|here|at hand
the: |
  the
this: |
  this|these
and: |
  and
in: |
  in|within|inside|throughout
"on": |
  on
of: |
  of|from
by: |
  by|from
according: |
  (?:according to|based on) what (?:is|was) <shown> (?:in|on)|according to|as per|per
based: |
  based (?:(?:only|solely) )?(?:on|upon)|on the basis of|with reference to|judging (?:by|from)|referring to
see: |
  see(?: also)?|refer to|cf\.|source:
starting: |
  from|using|given|looking at|considering|in light of|after reading|in reference to|going by|with (?:respect|regard) to|regarding|in the context of|in|drawing on
as: |
  as(?: (?:is|was|can be))?
shown: |
  shown|mentioned|described|listed|depicted|discussed|presented|illustrated|displayed|pictured|stated
  outlined|indicated|referenced|referred to|highlighted|featured|seen|visible|noted|cited|explained
  given|provided|reported|specified|detailed|summari[sz]ed|covered|represented|plotted|defined|named
mentioned: |
  mentioned|discussed|depicted|described|referred to|referenced|pictured
nth: |
  first|second|third|last|left|right|top|bottom|upper|lower
shows: |
  shows?|says?|depicts?|illustrates?|mentions?|describes?|discuss(?:es)?|suggests?|indicates?|represents?
  reveals?|conveys?|tells?|explains?|concludes?|argues?|recommends?|highlights?|summari[sz]es?|implies|imply
  states|lists|displays|presents|provides?|compares?|claims?|proposes?|means?|covers?|contains?|focus(?:es)? on|refers? to
continuation: |
  is|are|was|were|do|does|did|has|have|had|can|will|would|should|must|\w{3,}ed(?=\?| (?:in|by|to)\b)|about|for|regarding|and|in|on|during|between
copula: |
  is|are|was|were|there|appears?|included|found|used|located|happening|written|of|to|about|with|see|find
main: |
  main|key|primary|central|overall|general|major|principal
aspect: |
  titles?|topics?|subject|focus|purpose|aims?|goals?|objectives?|themes?|ideas?|points?|message|summary|gist
  conclusions?|findings?|results?|takeaways?|headings?|headline|author|date|name|contents?|scope|limitations?
  methodology|contributions?|argument|tone|audience|significance|top|bottom|corner|background
thing: |
  company|companies|organi[sz]ation|product|device|person|man|woman|project|program(?:me)?|experiment|event
  model|method|system|process|building|object|item|equation|formula|results|findings|values|numbers|tool|machine
looks: |
  colou?rs?|wearing|holding|foreground|arrows?|axis|axes|legend|logo|on the (?:left|right)
  (?:red|blue|green|yellow|orange|black|gr[ae]y|dashed|dotted|solid) (?:lines?|bars?|curves?|dots?|box|area)
needs_page: |
  (?:mentioned|shown|described|listed|discussed|depicted|pictured|stated|displayed) (?:above|below|here|earlier|previously)(?=[?.,]|$| <continuation>\b)
  the (?:above-?mentioned|aforementioned|(?:previously )?mentioned|pictured|depicted|highlighted|circled)
  (?:is|are) (?:being )?(?:mentioned|shown|depicted|pictured|discussed|listed)(?=\?)
  (?:does|do) the [xy][- ]axis (?:show|represent|indicate|measure)(?=\?)
  (?:does|do) the (?:red|blue|green|yellow|orange|black|gr[ae]y|dashed|dotted|shaded) (?:line|bar|curve|dot|area|arrow)s? <shows>(?=\?)
  in the (?:first|second|third|last|top|bottom) (?:row|column|paragraph|panel)(?=\?)
  the (?:authors?|writer)'s? (?:main )?(?:view|opinion|argument|point|conclusion|purpose|stance|claim)s?(?! in)
  (?:do|does|did) the (?:authors?|researchers|study|paper) (?:use|find|think|believe|reach|draw|make|examine|investigate)\b(?!.*(?-i:[A-Z]))
  ^(?:what|which|how many)\b.* in the (?:box|list|equation)(?=\?)|^the <page> is (?:about|an?)\b[^?]*\.$
dangling: |
  <this> <thing>|(?:about|of|by|does|is|are|do) (?:this|these)(?=\?| (?:mean|show|about|work|used|for|important)\b)
domain: |
  figure[- ](?:8|eight) (?:knots?|loops?|track|pattern|racing|follow|bandage|coil)|figure skat\w+|table (?:salt|tennis|wine|sugar|saw)|page (?:faults?|tables?|[45]0\d)
  <counted> <number> (?:of|in) (?:the )?(?-i:[A-Z]|\d{4})\w*|page (?:1|one) (?:of|on) (?:google|search)|(?:rank|ranking) on page 1
  ^what (?:is|are) (?:an? \w+(?: \w+)?|(?!the|this|these|it|that|they|shown)\w+)(?=\?)
  (?-i:(?<=[a-z] )This [A-Z]\w+)|this (?:keyword|pointer)
  (?:and|but) <opener>\b[^?]{0,30} this (?:data|information|content|material|research)
  differences? between (?:an? )?(?!the|this|these)\w+(?: \w+)? and|^what is (?!<function>\b|<shown>|being|going|happening)\w+ \w+(?=\?)
function: |
  <question_word>|<request>|an?|the|this|these|that|those|it|its|they|them|their|there|here|s|t|me|you|we|I|us
  is|are|was|were|be|been|being|do|does|did|has|have|had|can|could|will|would|should|may|please|briefly
  of|in|on|at|to|for|from|by|with|about|as|between|over|and|or|not|many|much|any|all|each|some|most|more
common: |
  values?|numbers?|totals?|amounts?|percentages?|rates?|average|trends?|highest|lowest|largest|smallest|biggest
  maximum|minimum|first|second|third|last|next|top|types?|kinds?|category|categories|items?|rows?|columns?|lines?|bars?
  years?|months?|country|countries|regions?|groups?|people|things?|details|differences?|relationship|steps?|examples?
  revenue|sales|share|change|changed?|time|period|used|appears?|happening|going|learn|learned|seen?|written|important
  words?|labels?|entries|entry|participants|sample|size|wrote|published|drawn|inferred|best|increase|decrease|many|left|right
  one|two|three|four|five|respondents|agreed|tallest|shortest|longest|segment|slice|signed|target|infer|language|observed?|conclude
