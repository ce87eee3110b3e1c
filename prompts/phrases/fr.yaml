# French. common.yaml explains the format.

spaced_mark: |
  \?

# Around the query
label: |
  (?:(?:la|ma|une|votre) )?(?:questions?|requêtes?)(?: (?:de recherche|spécifique|générale|précise|large|proposée|générée|possible|suggérée)){0,2}
  mots[- ]clés|recherche|sortie|consigne
answer: |
  (?:bonne )?réponse(?: correcte| attendue)?|explication|justification
greeting: |
  bien sûr|bien entendu|certainement|d'accord|volontiers|avec plaisir|absolument|entendu|très bien|oui|voilà|parfait
preamble: |
  (?:voici|voilà|je (?:vous |te )?(?:propose|suggère))\b[^:?]{0,100}?(?:question|requête|proposition|suggestion)[^:?.«"]{0,100}?
  (?:sur la base|à partir|d'après|en me basant)\b[^:?,]{1,60}, voici[^:?.]{0,100}?
  (?:une|la|ma) [^:?,]{0,30}(?:question|requête)\b[^:?]{0,80}? (?:serait|est|être)|(?:un utilisateur|on) pourrait (?:demander|chercher)
chatter: |
  j'espère|n'hésite[zs]? pas|(?:souhaitez|voulez)-vous (?:d'autres|une autre|que je)|cette (?:question|requête) (?:porte|vise|cible|est|permet)|remarque\s?:
refusal: |
  ^(?:je suis (?:\w+ )?(?:désolée?|navrée?)|désolée?\s?[,.!]|navrée?,|je m'excuse|je regrette|toutes mes excuses|malheureusement\b[^?]*$)
  en tant qu(?:'ia|'intelligence artificielle|'assistant(?: ia)?|e modèle(?: de langage| d'ia| linguistique)?),? je
  ^je (?:ne (?:peux|suis|vois|parviens|dispose|pourrai)|n'(?:ai|arrive)|suis (?:incapable|dans l'impossibilité))\b<about_task>
  (?:impossible|pas possible) (?:de|d'en) (?:générer|formuler|créer|poser|rédiger|tirer) (?:une|de) (?:question|requête)|aucune (?:question|requête) (?:\w+ )?(?:ne|n'|possible)[^?]*$
  ^(?:<the>|<this>) ?<page> (?:\w+ )?(?:(?:est|semble|paraît)\b[^?]{0,30}(?:vide|blanche|vierge|illisible|floue?)|ne (?:contient|comporte))\b[^?]*$
  ^(?:veuillez|merci de|pourriez-vous) (?:me )?(?:fournir|envoyer|partager|joindre) (?:une?|<the>) ?(?:autre )?<page>|^il n'y a (?:pas|aucune?)\b[^?]*$
placeholder: |
  ^\W*(?:(?:insérez|insérer|écrivez|saisissez|entrez) )?(?:ici )?(?:votre|ta|la) (?:question|requête) ici|^\W*(?:insérez|insérer) (?:ici )?(?:votre|la) question
  ^\W*(?:aucune?(?: question)?|vide|néant|inconnu|sans objet|non|à compléter)\W*$
unfinished: |
  ^<opener> .* (?:le|la|les|des|du|de|une?|et|pour|dans|l'|d')$
multiple_choice: |
  (?:laquelle|lequel|lesquel(?:le)?s|quel(?:le)?s?) (?:des|de ces|parmi les) (?:\w+ ){1,2}suivant(?:e?s)|parmi (?:les|ces) (?:\w+ ){1,2}(?:suivant(?:e?s)|ci-dessous)
  (?:laquelle|lequel) de ces|parmi ces (?:propositions|affirmations|options|réponses)|^vrai ou faux|(?:cochez|choisissez|sélectionnez) la (?:bonne )?réponse
  quelle (?:affirmation|proposition) est (?:vraie|correcte|exacte|fausse)|(?:toutes|aucune) (?:les|des) réponses (?:ci-dessus|précédentes)
question_word: |
  quel(?:le)?s?|que|qu'|qui|quoi|quand|où|comment|pourquoi|combien|lequel|laquelle|lesquel(?:le)?s
request: |
  (?:expliqu|compar|résum|donn|cit|indiqu|précis|justifi|list|détaill|présent|trouv|calcul|identifi|illustr)e[zr]?|énum[éè]re[zr]?|décri(?:s|vez|re)|fourni(?:s|ssez)|défini(?:s|ssez)
opener: |
  (?:(?:à|a|en|de|dans|pour|par|sur|depuis|avec) |d')?<question_word>|est-ce|y a-t-il|\w+(?:-t)?-(?:ils?|elles?|on|je|vous)|(?:veuillez )?<request>
joiner: |
  et|ou|mais|de plus|en outre|si oui|par ailleurs
follow_on: |
  veuillez|merci de|(?:donne|cite|fournisse|illustre)z?\b[^?]{0,30}(?:exemples?|sources|détails)|justifiez?|répond(?:s|ez)|soyez
how_to: |
  comment (?:\w+(?:er|ir|re)|puis-je|peut-on)|(?:puis|dois)-je
or: |
  ou
task: |
  <this>|cela|vous|aider|répondre|questions?|requêtes?|demande|<page>|<work>
you: |
  (?:pouvez|pourriez)-vous|peux-tu

# References to the page
picture: |
  images?|photos?|photographies?|illustrations?|capture d'écran|dessin
surface: |
  pages?|diapositives?|diapo|graphiques?|graphe|diagrammes?|schémas?|cartes?|figures?|affiche|infographie|<picture>
page: |
  <surface>|documents?|textes?|contexte|tableaux?|passages?|extraits?|paragraphes?|articles?|rapports?|pdf|brochure|histogramme
work: |
  étude|auteure?s?|autrice|informations?|données|contenu|manuel|présentation|section|chapitre|source|enquête|notice|fiche|formulaire|guide
counted: |
  figure|fig\.|tableau|page|p\.|diapositive|graphique|schéma|diagramme|image|illustration
section: |
  section|chapitre|paragraphe
earlier: |
  ci-dessus|ci-dessous|plus haut|ici|précédemment|ce qui précède
given_before: |
  présente?
given_after: |
  ci-(?:dessus|dessous|contre|après|jointe?s?)|(?:fourni|donné|présenté|joint|suivant|précédent|affiché)e?s?
the: |
  les|le|la|l'
this: |
  cette|cet|ces|ce
and: |
  et
in: |
  dans
"on": |
  sur|à
on_the: |
  au
of: |
  de|d'
of_the: |
  du|des
by: |
  par
according: |
  (?:selon|d'après) ce (?:que <shows>|qui est <shown> dans)|selon|d'après|suivant|conformément (?:à|aux?)
based: |
  (?:sur la base|à partir|au vu|à la lumière|compte tenu) (?:de|du|des)|en (?:se|vous|te) (?:basant|fondant|appuyant) sur|basée? sur|en (?:se|vous) référant (?:à|aux?)
see: |
  voir|cf\.|source\s?:
starting: |
  en (?:regardant|observant|utilisant|lisant)|à (?:l'aide|la lecture) (?:de|du|des)|dans
as: |
  (?:comme|tel(?:le)?s? qu(?:e|'))(?: le| l'| on (?:le|peut le))?
citation: |
  (?:<according>|<based>|<see>) ?<cited>
  <as> ?(?:(?:<shown>|voit|voir) (?:(?:<in>|<on>|<by>|en|au) <cited>|<earlier>)|<shows> <cited>)
shown: |
  (?:montr|mentionn|indiqu|présent|représent|illustr|cit|évoqu|list|énumér|abord|affich|expliqu|précis|trait|expos|détaill)ée?s?|décrite?s?|visibles?
mentioned: |
  (?:mentionn|cit|évoqu)ée?s?|décrite?s?
nth: |
  premi(?:er|ère)|deuxième|seconde?|troisième|derni(?:er|ère)
shows: |
  (?:montr|indiqu|représent|illustr|présent|mentionn|expliqu|suggèr|révèl|recommand|trait|parl|pens|abord|propos|tir)e(?:nt)?|dit|disent|décrit|contient|conclut
continuation: |
  est|sont|était|a|ont|pour|sur|en|et|à propos|au sujet|concernant|entre|\w+(?:-t)?-(?:ils?|elles?)
copula: |
  est|sont|figur(?:e|ent)|appara(?:ît|issent)|a-t-il|trouve(?:nt)?|voit-on|trouve-t-on|passe-t-il
main: |
  principa(?:le?s?|ux)|centrale?|générale?|clés?|essentiel(?:le)?s?
aspect: |
  titre|sujet|thèmes?|objet|objectifs?|but|idées?|message|points?|résumé|conclusions?|résultats?|auteure?s?|date|nom|contenu|limites
thing: |
  entreprise|société|organisation|produit|appareil|personne|homme|femme|projet|expérience|modèle|méthode|bâtiment|objet|formule|valeurs|chiffres|résultats
looks: |
  couleurs?|premier plan|arrière-plan|flèches?|axe|légende|logo|(?:ligne|courbe|barre|zone)s? (?:rouge|bleue|verte|jaune|noire|grise|pointillée)s?
needs_page: |
  <shown> (?:ci-dessus|ci-dessous|plus haut|ici|précédemment)|susmentionnée?s?|(?:est|sont)(?:-\w+)? (?:mentionn|montr|list)ée?s?(?=\s?\?)
  (?:représente|indique|montre) (?:la (?:ligne|courbe|barre) (?:rouge|bleue|verte|pointillée)|l'axe (?:des )?\w+)(?=\s?\?)
  dans la (?:première|deuxième|dernière) (?:ligne|colonne)(?=\s?\?)
dangling: |
  <this> <thing>|(?:signifie|de|montre) (?:cela|ceci|ça)(?=\s?\?)
domain: |
  <counted> <number> (?:du|de la|de l'|de) ?(?-i:[A-Z]|code|décret|règlement|loi|norme)\w*|page [45]0\d|(?:sur|à) la carte(?=\s?\?)
  ^qu'est-ce qu(?:'une?|e l[ae]|e l') ?\w+(?=\s?\?)
  différence entre une? \w+ et
function: |
  <question_word>|<request>|<the>|<this>|une?|des|du|de|d|l|qu|s|t|y|n|c|il|ils|elles?|on|se|sa|son|ses|leurs?|cela|ceci|ici|vous|nous|moi
  est|sont|était|été|être|a|ont|peut|agit|fait|à|aux?|en|dans|sur|pour|par|avec|entre|et|ou|ne|pas|plus|moins|tous|toutes
common: |
  valeurs?|nombre|chiffres?|total(?:e|es)?|montant|pourcentage|taux|part|moyen(?:ne)?|tendances?|évolution|(?:élevé|grand|petit|haut|important)e?s?|faible|bas(?:se)?
  maximale?|minimale?|premi(?:er|ère)|derni(?:er|ère)|types?|catégories?|éléments?|lignes?|colonnes?|courbe|années?|mois|pays|région|groupe|personnes
  différences?|étapes?|exemples?|ventes|période|participants|voir|voit|écrit|rédigé|publiée?|utilisée?s?|propos
