# German. common.yaml explains the format.

# Nouns are capitalised too, so only acronyms are known to be names.
name: |
  (?-i:[A-ZÄÖÜ](?=[A-ZÄÖÜ]))
ordinal: |
  \d+\. (?-i:[A-ZÄÖÜ])

# Around the query
label: |
  (?:(?:spezifische|allgemeine|konkrete|mögliche|generierte|passende|vorgeschlagene|meine|die|eine|erste) ){0,2}(?:such|beispiel|nutzer)?(?:frage|anfrage|abfrage)n?
  suchbegriffe?|stichwörter|schlüsselwörter|fragestellung|ausgabe|aufgabe
answer: |
  (?:richtige |kurze )?antwort|lösung|erklärung|begründung|erläuterung
greeting: |
  (?:sehr |aber |na )?(?:gerne?|klar|natürlich|sicher)|selbstverständlich|alles klar|verstanden|in ordnung|ja|kein problem
preamble: |
  (?:hier|nachfolgend|im folgenden|anbei)\b[^:?]{0,100}?(?:frage|vorschlag)[^:?.„"]{0,100}
  (?:eine|die|meine) [^:?,]{0,40}frage\b[^:?]{0,80}? (?:wäre|lautet|lauten|ist|sein)
  (?:basierend|auf grundlage|ausgehend)\b[^:?]{1,80}(?:hier|folgende)\b[^:?]{0,40}frage[^:?.]{0,60}
  (?:ein nutzer|man|jemand) (?:könnte|würde)[^:?]{0,30} (?:fragen|suchen)|ich schlage [^:?]{0,40}vor
chatter: |
  ich hoffe|lass(?:en sie)? (?:es )?mich wissen|möchte(?:n sie|st du) (?:weitere|noch|eine|mehr)|soll ich (?:weitere|noch)|diese (?:frage|suchanfrage) (?:zielt|bezieht|ist)|hinweis:
refusal: |
  ^(?:(?:es )?tut mir (?:\w+ )?leid|entschuldig\w+(?: sie)?[,.!]|ich bedauere|bedauerlicherweise|leider\b[^?]*$)
  als (?:ki|künstliche intelligenz|(?:ki-)?sprachmodell|ki-\w+),? (?:kann|bin|habe) ich
  ^ich (?:kann|konnte|sehe|habe|bin|darf)\b(?=[^?]*\b(?:nicht|keine?n?|nichts)\b)<about_task>|^(?:dabei|damit|dazu|hierzu) kann ich
  keine (?:\w+ )?(?:such)?(?:an)?frage (?:\w+ ){0,3}(?:erstell|generier|formulier|ableit|abgeleitet|möglich|stell|gestellt)\w*[^?]*$
  ^(?:die|das|der|diese[rs]?) (?:\w+ )?<page> (?:ist|scheint|enthält|wirkt)\b[^?]{0,30}(?:leer|unleserlich|unscharf|keine?n?|nicht)\b[^?]*$
  ^bitte (?:laden|stellen|senden) sie [^?]*<page> [^?]*(?:hoch|bereit|verfügung)|^es (?:gibt|liegen|liegt|wurde) (?:keine?n?|nicht genug)\b[^?]*$
placeholder: |
  ^\W*(?:(?:ihre|deine|die) )?(?:such)?(?:an)?frage (?:hier|einfügen|eingeben)|^\W*hier (?:\w+ ){0,2}frage (?:einfügen|eingeben)
  ^\W*(?:keine(?: angabe| frage)?|k\. ?a|leer|unbekannt|platzhalter|nein|nicht zutreffend)\W*$
unfinished: |
  ^<question_word> .* (?:der|die|des|dem|den|und|eine[rsmn]?|für|von|im)$
multiple_choice: |
  welche[rsmn]? (?:der|von den) (?:folgenden|nachfolgenden|nachstehenden|genannten)|welche dieser (?:aussagen|optionen|antworten)
  welche (?:aussage|antwort|option) (?:ist (?:richtig|korrekt|falsch)|trifft)|^(?:richtig|wahr) oder falsch|kreuzen? (?:sie )?[^?]*an\b
  wählen? (?:sie )?die (?:richtige|korrekte)|(?:alle|keine) der (?:oben )?genannten
question_word: |
  was|wer|wen|wem|wessen|wie|wann|warum|wieso|weshalb|welche[rsmn]?|wieviele?|inwiefern|inwieweit
  wo(?:her|hin|für|mit|von|durch|zu|bei|nach|r(?:an|auf|aus|in|um|über))?
request: |
  (?:erklär|erläuter|beschreib|nenn|vergleich|begründ|zeig|list|fass|berechn|definier|skizzier)(?:e|en sie|n sie)|erklär|beschreib|gib|geben sie|finde
opener: |
  (?:(?:in|an|auf|ab|bis|seit|mit|für|von|zu|aus|unter|bei|nach|um|über|durch) )?<question_word>
  ist|sind|war|waren|hat|haben|kann|können|muss|müssen|darf|dürfen|gibt|wird|werden|wurden?|gilt|soll(?:te)?|(?:bitte )?<request>
joiner: |
  und|oder|aber|außerdem|zudem|falls ja|wenn ja
follow_on: |
  bitte|(?:nenne|gib|geben|nennen|führe|führen)\b[^?]{0,30}(?:beispiele?|quellen|gründe)|begründen?|antworten? (?:sie|kurz|in)
how_to: |
  wie (?:\w+ )(?:ich|man)|(?:kann|muss|soll|darf) (?:ich|man)
or: |
  oder
task: |
  <this>|das|dabei|damit|dazu|ihnen|dir|helfen|leider|\w*fragen?|<page>|<work>
initial: |
  f
you: |
  können sie|kannst du|könnten sie|könntest du

# References to the page
picture: |
  bild(?:e?s|ern?)?|fotos?|screenshots?|zeichnung|illustration
surface: |
  seiten?|folien?|karte|(?:info)?grafik(?:en)?|abbildung(?:en)?|(?:balken|kreis|linien|säulen|torten|fluss)?diagramm(?:s|en?)?|schaubild(?:e?s)?|posters?|<picture>
page: |
  <surface>|dokument(?:e?s|en?)?|text(?:e?s)?|kontext(?:e?s)?|tabellen?|(?:text)?(?:abschnitt|auszug|ausschnitt)(?:e?s)?|(?:text)?passage
  absatz(?:es)?|bericht(?:e?s)?|artikels?|pdfs?|graph(?:en)?|darstellung|übersicht|broschüre|unterlagen
work: |
  studie|untersuchung|autor(?:s|in|en)?|verfassers?|informationen|angaben|daten|inhalts?|handbuchs?|präsentation|kapitels?|quelle|umfrage|anleitung|datenblatts?|formulars?
counted: |
  abbildung|abb\.|tabelle|tab\.|seite|s\.|folie|grafik|diagramm|bild|schaubild
section: |
  abschnitt|kapitel
earlier: |
  oben|unten|hier|zuvor
given_before: |
  (?:obig|vorliegend|bereitgestellt|gegeben|angegeben|beigefügt|gezeigt|dargestellt|abgebildet|folgend|nachfolgend|vorstehend|(?:oben|unten) ?(?:stehend|genannt|gezeigt))e[rnms]?
given_after: |
  oben|unten|hier
the: |
  der|die|das|dem|den
this: |
  diese[rsmn]?
and: |
  und
in: |
  in
in_the: |
  im
"on": |
  auf
of: |
  von|aus
of_the: |
  des|der|vom
by: |
  aus|von
according: |
  laut|gemäß|lt\.|nach angaben(?: des)?
based: |
  basierend auf|(?:auf (?:der )?(?:grundlage|basis)|anhand)(?: des| von)?|ausgehend vo[nm]|(?:mit|unter) (?:bezug|bezugnahme) auf|bezogen auf
see: |
  siehe|vgl\.|s\.|quelle:
starting: |
  nach|entsprechend|mit blick auf|aus|in|unter berücksichtigung(?: des)?|mithilfe(?: des)?
as: |
  (?:so )?wie
citation: |
  (?:<according>|<based>|<see>) ?<cited>|<cited> zufolge
  <as> (?:(?:<in>|<on>|<by>|<in_the>) )?<cited> (?:<shown>|<shows>)(?: (?:ist|wird))?
# The reference usually stands in the middle, without commas.
inline: |
  (?:(?:<according>|<based>) (?:<determiner> )?<described>|<determiner> <described> zufolge) (?=(?!de[rs]\b|vo[nm]\b|zu[rm]?\b|über\b)(?-i:[a-zäöü\d]))
  <according> (?:<determiner> )?(?!bericht|artikel|<work>)<described> (?=der\b)
  (?<=\w )(?=\w+ (?:<this>|<numbered>))<location> (?=(?:für|bei|zu[rm]?)\b)
shown: |
  gezeigt|dargestellt|erwähnt|genannt|beschrieben|aufgeführt|aufgelistet|abgebildet|angegeben|erläutert|behandelt
  ersichtlich|zu sehen|zu erkennen|veranschaulicht|hervorgehoben|diskutiert|vorgestellt|erklärt|angezeigt|ausgeführt|thematisiert
mentioned: |
  (?:erwähnt|genannt|beschrieben)
nth: |
  (?:erst|zweit|dritt|letzt|link|recht|ober|unter)e[nrs]?
shows: |
  zeig(?:t|en)|sag(?:t|en)|beschreibt|erwähnt|nennt|veranschaulicht|stellt|behandelt|enthält|erklärt|empfiehlt|meint|schlägt|hervorgeht|verdeutlicht|zieht|ziehen|kommt|kommen
continuation: |
  ist|sind|war|waren|wird|werden|wurden?|hat|haben|über|für|dar|aus|und|zusammen|zu[rm]?(?= \w+\?)|<shown>e[nrms]?
copula: |
  ist|sind|steht|stehen|es|sich|enthalten|vor|man|passiert
main: |
  wichtigste[nrs]?|zentrale[nrs]?|wesentliche[nrs]?|allgemeine[nrs]?
aspect: |
  (?:haupt|kern)?(?:thema|themen|aussagen?|ziele?|zweck|inhalt|punkte?|ergebnis(?:se)?|botschaft|idee|fokus|schwerpunkt|erkenntnisse)
  titel|überschrift|fazit|schlussfolgerung(?:en)?|zusammenfassung|autor(?:in|en)?|verfasser|datum|name|zielgruppe
thing: |
  unternehmens?|firma|organisation|produkts?|geräts?|person|mann(?:es)?|frau|projekts?|experiments?|modells?|methode|verfahrens?|gebäudes?|objekts?|formel|werte|zahlen|ergebnisse
looks: |
  farben?|vordergrund|hintergrund|pfeile?|[xy]-achse|legende|logo|(?:rot|blau|grün|gelb|schwarz|grau|gestrichelt)en? (?:linien?|balken|kurven?|punkte?|fläche)
needs_page: |
  (?:oben|unten|zuvor|hier) ?<shown>(?:e[nrms]?)?|(?:wird|werden) (?:\w+ )?(?:erwähnt|gezeigt|aufgeführt|abgebildet)(?=\?)
  <the> (?:erwähnte|abgebildete|besagte)n?|(?:zeigt|bedeutet|stellt) die (?:[xy]-achse|(?:rote|blaue|grüne|gestrichelte) (?:linie|kurve))(?: dar)?(?=\?)
  in der (?:ersten|zweiten|dritten|letzten) (?:zeile|spalte)(?=\?)
dangling: |
  <this> <thing>|(?:bedeutet|ist|zeigt) (?:das|dies)(?=\?)|(?:dazu|darüber|hierzu)(?=\?)(?<=autor dazu)
domain: |
  <counted> <number> (?:des (?!<source>)\w+|der \w*(?:ordnung|richtlinie|norm)|der (?-i:[A-Z]\w*[A-Z])\w*)
  auf der (?:\w+ )?seite (?:der|des|von)|(?:auf )?dieser seite des \w+|^was (?:ist|sind) (?:eine? \w+|(?!das|dies)\w+)(?=\?)
  unterschied zwischen (?!de[mnr]|diese)\w+(?: \w+)? und
function: |
  <question_word>|<request>|<the>|<this>|des|ein(?:e[rsmn]?)?|es|sie|er|man|sich|dies|hier|mir|ich|bitte|kurz|dazu|darüber
  ist|sind|war|waren|wird|werden|wurden?|hat|haben|hatte|gibt|geht|kann|können|lässt|lassen|lautet|lauten|handelt|steht|stehen
  in|im|an|am|auf|aus|von|vom|zu[rm]?|für|mit|über|um|bei|zwischen|und|oder|nicht|viele?|alle|dar|zusammen|hoch|groß
common: |
  werte?|zahl(?:en)?|anzahl|summe|gesamt(?:zahl|wert|summe|umsatz)|betrag|anteil|prozentsatz|durchschnitt(?:swert)?|trends?|entwicklung
  (?:höchst|niedrigst|größt|kleinst|erst|zweit|letzt|meist)e[nrms]?|art|kategorien?|zeilen?|spalten?|linien?|balken|jahre?|monat|land|länder|region
  gruppen?|personen|menschen|unterschiede?|schritte?|beispiele?|umsatz|zeitraum|teilnehmer|verwendet|sehen|sieht|erkennen|verfasst|geschrieben|veröffentlicht
