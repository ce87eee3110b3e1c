# Spanish. common.yaml explains the format.

# Around the query
label: |
  (?:(?:la|una|mi|posible) ){0,2}(?:preguntas?|consultas?|búsqueda)(?: (?:de búsqueda|específica|general|amplia|concreta|propuesta|generada|sugerida)){0,2}
  palabras clave|salida|instrucción
answer: |
  respuesta(?: correcta| breve)?|explicación|solución|justificación
greeting: |
  ¡?(?:claro(?: que sí)?|por supuesto|desde luego|con (?:mucho )?gusto|de acuerdo|vale|entendido|perfecto|sí|seguro|listo)
preamble: |
  (?:aquí|a continuación|est[ae] es|(?:te |le )?(?:propongo|sugiero))\b[^:?¿]{0,100}?(?:pregunta|consulta|propuesta|búsqueda)[^:?¿.«"“]{0,100}|aquí (?:tienes|está|va)
  (?:con base|basándome|basado|según|a partir)\b[^:?,]{1,60}, aquí[^:?¿.]{0,100}
  (?:una|la|mi) [^:?¿,]{0,30}(?:pregunta|consulta)\b[^:?¿]{0,80}? (?:sería|es|ser)|(?:un usuario|alguien|se) podría (?:preguntar|buscar)
chatter: |
  espero que|avísame|házmelo saber|¿(?:quieres|deseas?|necesitas|te gustaría) (?:otra|más|que)|esta (?:pregunta|consulta) (?:se|busca|es|apunta)|nota:
refusal: |
  ^(?:lo (?:siento|lamento)|lamento|(?:disculpa|disculpe|perdón|perdona)[,.]|(?:lamentablemente|desafortunadamente|por desgracia)\b[^?]*$)
  como (?:una? )?(?:ia|inteligencia artificial|modelo(?: de lenguaje| de ia)?(?: de ia)?|asistente(?: de ia| virtual)?),? no
  ^no (?:puedo|soy capaz|veo|logro|tengo|me es posible|hay|dispongo|he podido)\b<about_task>
  (?:imposible|no es posible|no se puede) (?:generar|formular|crear|redactar|elaborar|extraer) (?:una |ninguna )?(?:pregunta|consulta)
  ^(?:<the>|<this>) <page> (?:\w+ )?(?:(?:está|es|parece)\b[^?]{0,30}(?:vací[ao]|en blanco|ilegible|borros[ao])|no (?:contiene|tiene))\b[^?]*$
  ^(?:por favor,? |¿(?:puedes|podrías) )(?:proporciona|sube|envía|comparte|proporcionar|subir|enviar) (?:una?|otra|<the>) <page>
placeholder: |
  ^\W*(?:(?:inserta|inserte|escribe|escriba|introduce) )?(?:tu|su|la) (?:pregunta|consulta) aquí|^\W*(?:inserta|inserte|escribe|escriba|introduce) aquí (?:tu|su|la)
  ^\W*(?:ningun[ao](?: pregunta)?|vacío|desconocido|sin (?:pregunta|datos)|no (?:aplica|disponible))\W*$
unfinished: |
  ^¿[^?]* (?:el|la|los|las|de|del|una?|y|para|en|por|con|que)$
multiple_choice: |
  (?:cuál|cuáles|qué|quién) de (?:l[ao]s siguientes|est[ao]s (?:opciones|afirmaciones|respuestas))|de l[ao]s siguientes (?:opciones|afirmaciones)|^¿?verdadero o falso
  (?:elige|elija|selecciona|seleccione|marca|marque|señala) la (?:respuesta|opción|afirmación) correcta|(?:qué|cuál) afirmación es (?:verdadera|correcta|falsa)|(?:todas|ninguna de) las anteriores
question_word: |
  qué|cuál(?:es)?|quién(?:es)?|cómo|cuándo|a?dónde|cuánt[ao]s?
request: |
  expl[ií](?:ca|que|came)|describ[ae]|(?:enumer|compar|proporcion|mencion|cit|detall|calcul|nombr)[ae]|resum[ae]|indi(?:ca|que)|justifi(?:ca|que)|defin[ae]|incluy[ae]|da|dame|dime|busca|identifica
opener: |
  ¿|(?:(?:a|en|de|por|para|con|desde|hasta|cada) )?<question_word>|<request>
joiner: |
  y|e|o|pero|además|también
follow_on: |
  por favor|(?:proporcion[ae]|da|dé|cit[ae]|incluy[ae]|pon)\b[^?]{0,30}(?:ejemplos?|fuentes|detalles)|(?:justifica|justifique|razona) (?:tu|su|la)|respond[ae]|sé (?:breve|específico)
how_to: |
  cómo (?:puedo|hago|se puede|\w+(?:ar|er|ir))|puedo|debo
task: |
  <this>|es[ot]o?|ayudar\w*|responder|preguntas?|consultas?|solicitud|<page>|<work>
initial: |
  p
you: |
  puedes|podrías?

# References to the page
picture: |
  imagen|imágenes|fotos?|fotografías?|ilustración|captura de pantalla|dibujo
surface: |
  páginas?|diapositivas?|gráfic[oa]s?(?: de (?:barras|líneas)| circular)?|diagramas?|esquema|mapa|figuras?|infografía|cartel|<picture>
page: |
  <surface>|documentos?|textos?|contexto|tablas?|cuadro|pasaje|fragmento|extracto|párrafo|artículo|informe|reporte|pdf|folleto
work: |
  estudio|autor(?:a|es)?|información|datos|contenido|manual|presentación|sección|capítulo|fuente|encuesta|investigación|ficha|formulario|guía|apartado
counted: |
  figura|fig\.|tabla|cuadro|página|pág\.|p\.|diapositiva|gráfic[oa]|diagrama|imagen|ilustración
section: |
  sección|capítulo|apartado|párrafo
earlier: |
  (?:más )?arriba|abajo|aquí|anteriormente|lo anterior
given_before: |
  presente|siguiente|anterior
given_after: |
  anterior(?:es)?|siguientes?|de (?:arriba|abajo)|(?:proporcionad|dad|adjunt|mostrad|presentad|facilitad|suministrad|provist)[ao]s?|superior|inferior
the: |
  el|los|las|la
this: |
  est[ae]|est[ao]s
and: |
  y|e
in: |
  en|dentro de
in_the: |
  dentro del
"on": |
  en
of: |
  de
of_the: |
  del
by: |
  por
according: |
  (?:según|de acuerdo con) lo (?:que (?:se )?<shows>|<shown>)(?: en)?
  según (?:lo |se )?(?:<shown>|<shows>)(?: en| por)?|según|de acuerdo (?:con|al?)|conforme al?
based: |
  (?:con base|basándose|basándote|basad[oa]) en|en base al?|(?:a partir|sobre la base|a la luz|a la vista) del?|con referencia al?
see: |
  ver|véase|vea|consulte|cf\.|fuente:
starting: |
  observando|mirando|usando|utilizando|considerando|teniendo en cuenta|dad[oa]|al observar|en
as: |
  (?:tal (?:y )?)?como(?: se (?:<shows>|ve|observa|aprecia|detalla|puede (?:ver|observar))| aparece| lo)?
shown: |
  (?:mostrad|mencionad|indicad|descrit|ilustrad|citad|enumerad|listad|representad|presentad|tratad|señalad|expuest|explicad|detallad)[ao]s?|visibles?
  se (?:muestra|menciona|indica|describe|ilustra|cita|enumera|representa|presenta|ve|observa|trata|aborda|explica|discute)n?|aparecen?
mentioned: |
  (?:mencionad|citad|descrit)[ao]s?|se (?:menciona|describe|cita)n?
nth: |
  primera?|segund[ao]|tercera?|últim[ao]
shows: |
  (?:muestra|indica|representa|ilustra|menciona|describe|explica|dice|afirma|trata|habla|opina|presenta|sugiere|recomienda|contiene|concluye|revela|señala|propone)n?
continuation: |
  es|son|era|fue|está|están|tiene|tienen|para|sobre|acerca|respecto|y|en|entre|se|hay
copula: |
  es|son|hay|están?|figuran?|encuentran?|incluyen?|ocurre|pasa|sucede
main: |
  principal(?:es)?|central|general|clave
aspect: |
  título|temas?|asunto|objetivos?|propósito|finalidad|ideas?|mensaje|puntos?|resumen|conclusi(?:ón|ones)|resultados?|hallazgos|autor(?:a|es)?|fecha|nombre|contenido|enfoque
thing: |
  empresa|compañía|organización|producto|dispositivo|persona|hombre|mujer|proyecto|experimento|modelo|método|edificio|objeto|fórmula|valores|cifras|resultados
looks: |
  color(?:es)?|primer plano|flechas?|eje|leyenda|logo(?:tipo)?|(?:línea|curva|barra|zona)s? (?:roja|azul|verde|amarilla|negra|gris|punteada|discontinua)s?
needs_page: |
  <shown> (?:arriba|abajo|aquí|anteriormente|más arriba)|(?:antes|arriba) <shown>|se (?:menciona|muestra|enumera)n?(?=\?)
  (?:representa|indica|muestra) (?:la (?:línea|curva|barra) (?:roja|azul|verde|punteada|discontinua)|el eje \w+)(?=\?)
  en la (?:primera|segunda|última) (?:fila|columna)(?=\?)
dangling: |
  <this> <thing>|(?:significa|de|sobre|muestra|es) esto(?=\?)
domain: |
  <counted> <number> (?:del|de la|de) (?-i:[A-Z]|código|decreto|reglamento|ley|norma)\w*|página [45]0\d
  ^¿?qué es una? \w+(?=\?)
  diferencia entre (?:una? )?\w+ y
function: |
  <question_word>|<request>|<the>|<this>|una?|unos|unas|lo|se|sus?|esto|eso|que|aquí|me|nos
  es|son|era|fue|fueron|ser|está|están|hay|ha|han|tienen?|tuvo|pueden?|de|del|al?|en|sobre|para|por|con|entre|y|e|o|no|más|menos|tod[ao]s
common: |
  valor(?:es)?|números?|cifras?|total(?:es)?|cantidad|importe|porcentaje|tasa|promedio|medi[ao]|tendencias?|evolución|(?:alt|baj|pequeñ|primer|últim|máxim|mínim)[ao]s?|grande|mayor|menor
  tipos?|categorías?|elementos?|filas?|columnas?|líneas?|años?|mes|país(?:es)?|región|grupo|personas|diferencias?|pasos?|ejemplos?|ventas|ingresos|per[ií]odo
  participantes|ver|escribió|publicó|usa|utiliza|acerca|respecto
