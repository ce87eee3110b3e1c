# The grammar that joins each language's word lists. A language's file may replace any list here.
#
# Every line of a list is a case-insensitive regular expression, and usually holds several phrases
# between bars. <name> stands for any phrase of that list, and ' for either apostrophe. A list that
# a language lacks matches nothing. docs/cleaning.md says what each list is for.

edge: |
  (?<!\w)|(?!\w)
name: |
  (?-i:[A-ZÀ-Þ])
asking: |
  ^<opener>
command: |
  ^<request>
question_ahead: |
  <opener><edge>|[^?？]{0,300}[?？]
clause_break: |
  [,;，、。]|\. | <joiner>\s

# Around the query
numeral: |
  (?:no\.? ?|nr\.? ?|n[.°º]{1,2} ?|#)?\d{1,2}
query_label: |
  <label>(?: ?<numeral>)?(?: ?[(（][^()（）]{1,30}[)）])?\**\s?[:：]
  <label> ?<numeral>[.)](?!\d)|<label>(?: ?<numeral>)? [-–—]\s
  [\[【]<label> ?<numeral>?[\]】][:：]?
  q(?:\s?[:：]|[.)])(?![A-Z]\.)|q ?\d{1,2}[.)](?!\d)|q ?\d{1,2} ?[:：](?= ?<question_ahead>)
  <initial>\d? ?[:.] (?=<opener><edge>)
lead_in: |
  <query_label>|<greeting>\s?[!.！。]\s?(?=<preamble>|<question_ahead>|<query_label>|<greeting>|$)
  (?:<greeting>\s?[,，、] ?)?<preamble>(?:\s?[:：]|[.。!！](?!\S)|。| (?=["“«„]))
  <greeting>\s?[,，、] ?(?=<opener><edge>|<query_label>)
  <greeting>[,，、][^.!?。！？:：]{1,60}[.!。！] ?(?=<preamble>|<question_ahead>|<query_label>|$)
answer_label: |
  <answer>(?: ?<numeral>)?\s?[:：]\s?|[ar]\d?\s?[:：]\s
inline_answer: |
  [-–—|] <answer>\s?[:：]
# Tells a model's "I cannot read this image" from a user's "I cannot read my e-mail".
about_task: |
  (?=[^?？]*<edge><task><edge>|\W*$)(?:[^?？]*$|[^?？.]*\. [^?？]*<edge><you><edge>)
framing: |
  (?:<label>(?: ?<numeral>)?|<greeting>|<preamble>)\W*$|<chatter><edge>
afterword: |
  <follow_on><edge>|<chatter><edge>|<answer_label>|<query_label>

# References to the page
number: |
  [a-z]?\d{1,3}(?:[.\-–]\d{1,3}){0,2}(?:[a-h]|\([a-z]\))?(?![-/+][a-z]| ?%)|(?-i:[IVX]{2,4}|[A-HV])(?![\w-]|')
numbered: |
  (?<!\.)<counted>(?:\s|(?<=\.))<numeral_sign>?<number>(?: (?:<and>|&) <number>)?
numeral_sign: |
  (?:no\.|nr\.|n[.°º]{1,2}|#) ?
source: |
  <page>|<work>
cue: |
  <edge>(?:<source>|<counted>|<section>|<earlier>)<edge>
detail: |
  (?: <given_after>){0,2}(?: (?:<and> (?:<the> ?)?|<link> ?)(?:<numbered>|<page>)(?: <given_after>)?){0,2}
link: |
  (?:<in>|<on>|<of>)(?: ?<determiner>)?|<in_the>|<on_the>|<of_the>
determiner: |
  <the>|<this>
described: |
  (?:<given_before> |<nth> ){0,2}(?:<numbered>|<source>)<detail>
cited: |
  (?:<determiner> ?)?(?:<described>|<section> \d{1,2}(?:\.\d{1,2}){0,2})|<earlier>
place: |
  (?:<in> ?<determiner>|<in_the>) ?(?:<given_before> ){0,2}<page><detail>
  (?:<on> ?<determiner>|<on_the>) ?(?:<given_before> ){0,2}<surface><detail>
  <link> ?<numbered><detail>
citation: |
  (?:<according>|<based>|<see>) ?<cited>
  <as> (?:<shown> )?(?:<in>|<on>|<by>|<in_the>|<on_the>) ?<cited>
  <as> (?:<shown> <earlier>|<shows> <cited>|<cited> <shows>)
location: |
  (?!<of><edge>|<of_the><edge>)<place>|<in> <this> ?<work>|(?<=[(\[])<numbered>
opening: |
  <starting> ?<cited>|<in> <section> \d{1,2}(?:\.\d{1,2}){0,2}
inline: |
  <according> ?(?:<determiner> ?)?<described> (?=<continuation><edge>)
stop: |
  (?=\s?(?:[,;:?.!)]|$)| (?:<continuation>|<shown>|<shows>)<edge>)
pointed: |
  <this> ?(?:<given_before> )?<source>
  (?=<name>)<numbered>|<numbered><stop>|(?:<link>|<determiner>|<according>) ?<numbered>
  <determiner> ?(?:<given_before> <source>|<source> <given_after><stop>)
  (?:<in_the>|<on_the>|<of_the>) ?(?:<given_before> <source>|<source> <given_after><stop>)
mention: |
  (?:<the>|<in_the>|<on_the>|<of_the>) ?<source><stop>
implied: |
  (?:<in> ?<the>|<in_the>) ?<page><stop>|(?:<on> ?<the>|<on_the>) ?<surface><stop>
  <shown> (?:(?:<in>|<on>|<by>) ?<the>|<in_the>|<on_the>) ?<source><stop>
  <the> ?<source> <shows>|<shows> <the> ?<source><stop>|<according> ?<cited><stop>
  <aspect>(?: <main>)? (?:<of> ?<the>|<of_the>) ?<source><stop>
  <mentioned> (?:<in> ?<the>|<in_the>) ?<source><edge>(?! ?(?:<of>|<of_the>|<name>|\d))
  <the> ?<thing> (?:(?:<in>|<on>) ?<the>|<in_the>) ?<page><edge>(?! ?(?:<of>|<of_the>))
  (?:<the>|<in_the>|<of_the>) ?<nth> (?:<surface>|<counted>)<stop>
dangling: |
  <this> ?<thing>
vague: |
  (?:<the>|<of_the>) ?<thing>(?=\s?[?.]|$)|<looks>
stranded: |
  <shown>|<copula>(?=\s?[?.]|$)
generic: |
  <page>|<work>|<aspect>|<main>|<shown>|<shows>|<thing>|<looks>|<common>
