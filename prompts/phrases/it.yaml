# Italian. common.yaml explains the format.

# Around the query
label: |
  (?:(?:la|una|mia|possibile) ){0,2}(?:domand[ae]|quesito|query|richiesta|interrogazione)(?: (?:di ricerca|specifica|generale|generica|ampia|proposta|generata|suggerita)){0,2}
  parole chiave|ricerca
answer: |
  risposta(?: corretta| breve)?|spiegazione|soluzione|motivazione
greeting: |
  (?:ma )?certo|certamente|volentieri|va bene|d'accordo|assolutamente|naturalmente|perfetto|sicuro|sì|con piacere
preamble: |
  (?:ecco(?:ti|la)?|di seguito|(?:ti |le )?(?:propongo|suggerisco))\b[^:?]{0,100}?(?:domand[ae]|query|quesito|proposta|ricerca|richiesta)[^:?.«"“]{0,100}|ecco(?: qui| a te)?
  (?:in base|sulla base|basandomi)\b[^:?,]{1,60}, ecco[^:?.]{0,100}
  (?:una|la) [^:?,]{0,30}(?:domanda|query)\b[^:?]{0,80}? (?:sarebbe|è|essere)|(?:un utente|si) potrebbe (?:chiedere|cercare)
chatter: |
  spero (?:che|sia|ti|di)|fammi sapere|(?:vuoi|desideri) (?:altre|un'altra|che)|questa (?:domanda|query) (?:riguarda|mira|è|si)|nota:
refusal: |
  ^(?:mi (?:di)?spiace|(?:sono )?spiacente|mi scuso|scusa[,.]|chiedo scusa|(?:purtroppo|sfortunatamente)\b[^?]*$)
  (?:come|in quanto|essendo un'?) ?(?:ia|intelligenza artificiale|modello(?: linguistico| di linguaggio| di ia)?|assistente(?: ia)?),? non
  ^non (?:posso|riesco|sono in grado|vedo|ho (?:accesso|abbastanza|informazioni)|mi è possibile|ci sono|c'è)\b<about_task>
  (?:impossibile|non è possibile) (?:generare|formulare|creare|ricavare|scrivere) (?:una |alcuna )?(?:domand[ae]|query)|nessuna domanda (?:può|possibile)
  ^(?:<the>|<this>) ?<page> (?:\w+ )?(?:(?:è|sembra|appare|risulta)\b[^?]{0,30}(?:vuot[ao]|bianca|illeggibile|sfocat[ao])|non contiene)\b[^?]*$
  ^(?:per favore,? |puoi |potresti )(?:fornisci|carica|fornire|caricare|inviare) (?:un[a']?|<the>) ?<page>
placeholder: |
  ^\W*(?:(?:inserisci|inserire|scrivi) )?(?:qui )?(?:la )?(?:tua )?domanda qui|^\W*(?:inserisci|inserire|scrivi) (?:qui )?la (?:tua )?domanda\W*$
  ^\W*(?:nessun[ao](?: domanda)?|vuoto|sconosciuto|n\.?d|non (?:applicabile|disponibile))\W*$
unfinished: |
  ^<opener> .* (?:il|lo|la|gli|le|di|del(?:l[aeo])?|dei|una?|e|per|nel(?:la)?)$
multiple_choice: |
  qual[ei]? (?:de(?:lle|i)|(?:tra|fra) (?:le|i)) seguenti|(?:tra|fra) (?:le|i) seguenti|quale di quest[ei] (?:affermazioni|opzioni|risposte)|^vero o falso
  (?:scegli|seleziona|indica|barra) (?:la risposta|l'opzione) (?:corretta|giusta|esatta)|quale affermazione è (?:vera|corretta|falsa)|(?:tutte le|nessuna delle) precedenti
question_word: |
  qual[ei]?|che(?: cosa)?|cosa|cos'|chi|come|com'|quando|dove|dov'|perch[éè]|quant[aeio]
request: |
  spiega(?:mi|re)?|descriv(?:i|ere)|elenca(?:re)?|confronta|riassum(?:i|ere)|fornisci|indica(?:re)?|cita|illustra|definisci|trova|calcola|specifica|motiva|fai|dammi|includi
opener: |
  (?:(?:a|in|di|da|per|con|su|entro|ogni) )?<question_word>|è|sono|esist(?:e|ono)|si può|posso|ci sono|<request>
joiner: |
  ed?|o|ma|inoltre|se sì
follow_on: |
  per favore|si prega|(?:fornisci|fai|cita|includi|riporta)\b[^?]{0,30}(?:esempio?|fonti|dettagli)|(?:motiva|giustifica) la|rispondi
how_to: |
  come (?:si \w+|posso|faccio|\w+(?:are|ere|ire))|posso|devo
or: |
  o|oppure
task: |
  <this>|aiutar\w+|rispondere|domand[ae]|query|richiesta|<page>|<work>
initial: |
  d
you: |
  puoi|potresti

# References to the page
picture: |
  immagin[ei]|foto|fotografi[ae]|illustrazion[ei]|schermata|disegno
surface: |
  pagin[ae]|diapositiv[ae]|slide|grafic[oi]|diagramm[ai]|schema|mappa|figur[ae]|infografica|<picture>
page: |
  <surface>|document[oi]|test[oi]|contesto|tabell[ae]|brano|passaggio|passo|estratto|paragrafo|articolo|rapporto|report|pdf|opuscolo
work: |
  studio|autor[ei]|autrice|informazioni|dati|contenuto|manuale|presentazione|sezione|capitolo|fonte|indagine|relazione|scheda|modulo|guida
counted: |
  figura|fig\.|tabella|tab\.|pagina|pag\.|p\.|diapositiva|slide|grafico|diagramma|immagine
section: |
  sezione|capitolo|paragrafo
earlier: |
  (?:qui |quanto )?sopra|(?:qui )?sotto|qui|in precedenza
given_before: |
  presente|seguente|suddett[aoei]|precedente
given_after: |
  (?:qui )?(?:sopra|sotto)|(?:fornit|allegat|mostrat|riportat|presentat|indicat)[aoei]|dat[ao]|seguent[ei]|precedent[ei]|sottostante|soprastante|sovrastante
the: |
  il|lo|la|gli|le|i|l'
this: |
  quest[aoei]|quest'
and: |
  ed?
in: |
  in
in_the: |
  nell[aeo]|nell'|nel|nei|negli|all'interno (?:<of_the>|di <this>)
"on": |
  su|a
on_the: |
  sull[aeo]|sull'|sul|alla
of: |
  di
of_the: |
  dell[aeo]|dell'|del|dei|degli
by: |
  da(?:ll[aeo]|ll'|l|i)?
to: |
  a(?:ll[aeo]|ll'|gli|l|i)?
according: |
  (?:secondo|stando a) quanto <shown> (?:<in_the>|<in>|<by>)|secondo|stando <to>|in base <to>
based: |
  (?:sulla base|alla luce) (?:<of_the>|di)|(?:basandosi|basandoti|basato) (?:<on_the>|su[i]?)|(?:con|in|facendo) riferimento <to>|(?:in base a|sulla base di) quanto <shown> (?:<in_the>|<in>)
see: |
  vedi|si veda|vedere|cfr\.|v\.|fonte:
starting: |
  <by>|osservando|guardando|considerando|usando|utilizzando|leggendo|dat[oa]|in
as: |
  (?:così )?come(?: si (?:vede|evince|nota|legge))?
shown: |
  (?:mostrat|menzionat|indicat|riportat|descritt|illustrat|citat|elencat|rappresentat|raffigurat|presentat|trattat|discuss|evidenziat|spiegat|specificat|espost)[aoei]|visibil[ei]
mentioned: |
  (?:menzionat|citat|descritt|raffigurat)[aoei]
nth: |
  (?:prim|second|terz|ultim)[ao]
shows: |
  (?:mostr|indic|rappresent|illustr|raffigur|riport|menzion|spieg|afferm|parl|tratt|pens|present|evidenzi|raccomand)a(?:no)?|dic(?:e|ono)|descrive|contiene|suggerisce|conclude|sostiene
continuation: |
  è|sono|era|ha|hanno|per|su|sul(?:l[aeo])?|e|riguardo|a proposito|nel|tra|viene|vengono
copula: |
  è|sono|compa(?:re|iono)|appa(?:re|iono)|present[ei]|trova(?:no)?|ved(?:e|ono)|succede|scritto
main: |
  principal[ei]|central[ei]|general[ei]|chiave
aspect: |
  titolo|argomento|tem[ai]|oggetto|obiettiv[oi]|scopo|idea|messaggio|punt[oi]|riassunto|conclusion[ei]|risultat[oi]|autor[ei]|data|nome|contenuto|focus
thing: |
  azienda|società|organizzazione|prodotto|dispositivo|persona|uomo|donna|progetto|esperimento|modello|metodo|edificio|oggetto|formula|valori|numeri|risultati
looks: |
  color[ei]|primo piano|sfondo|frecci[ae]|asse|legenda|logo|(?:line|curv|barr|are)[ae] (?:ross[ae]|blu|verd[ei]|giall[ae]|ner[ae]|tratteggiat[ae])
needs_page: |
  <shown> (?:sopra|sotto|qui|in precedenza)(?=[?,.]| <continuation>\b)|sopra ?<shown>|(?:suddett|summenzionat)[aoei]|(?:è|sono|viene|vengono) (?:menzionat|mostrat|elencat|raffigurat)[aoei](?=\?)
  (?:rappresenta|indica|mostra) (?:la (?:linea|curva|barra) (?:rossa|blu|verde|tratteggiata)|l'asse \w+)(?=\?)|<shown> in (?:figura|tabella)<stop>
  nell(?:a prima|a seconda|'ultima) (?:riga|colonna)(?=\?)
dangling: |
  <this> ?<thing>|(?:significa|di|su|mostra|è) (?:questo|ciò)(?=\?)
domain: |
  <counted> <number> <of_the> ?(?-i:[A-Z]|codice|decreto|regolamento|legge|norma)\w*|pagina [45]0\d|(?-i:[Tt]abella [A-H])\b
  ^(?:che )?cos'è (?:un[ao']?) ?\w+(?=\?)
  differenza tra (?:un[ao]? )?\w+ e
function: |
  <question_word>|<request>|<the>|<this>|<of_the>|<in_the>|<on_the>|<to>|<by>|un[ao]?|l|c|d|si|ci|ne|suo|sua|loro|ciò|qui|mi
  è|sono|era|stat[aoei]|essere|ha|hanno|viene|vengono|può|possono|di|in|su|per|con|tra|fra|ed?|o|non|più|meno|tutt[ei]
common: |
  valor[ei]|numer[oi]|total[ei]|importo|percentuale|tasso|quota|medi[ao]|tendenz[ae]|andamento|(?:alt|bass|piccol|prim|ultim|massim|minim|elevat)[aoei]|grande|maggiore|minore
  tip[oi]|categori[ae]|element[oi]|voc[ei]|rig(?:a|he)|colonn[ae]|linea|ann[oi]|mese|paes[ei]|regione|gruppo|persone|differenz[ae]|esempi[o]?|vendite|fatturato
  periodo|partecipanti|vede|scritto|pubblicat[oa]|usat[aoei]|utilizzat[aoei]|riguardo|proposito
