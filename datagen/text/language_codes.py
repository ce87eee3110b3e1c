"""ISO 639-1 codes, with their English names, scripts and commonest words."""

import re

# Scripts are the first word of their letters' Unicode names.
_BY_SCRIPT = {
    "LATIN": """af Afrikaans, ak Akan, an Aragonese, ay Aymara, bi Bislama, bm Bambara, br Breton,
        ca Catalan, ch Chamorro, co Corsican, cs Czech, cy Welsh, da Danish, de German, ee Ewe,
        en English, eo Esperanto, es Spanish, et Estonian, eu Basque, ff Fula, fi Finnish,
        fj Fijian, fo Faroese, fr French, fy Frisian, ga Irish, gd Scottish Gaelic, gl Galician,
        gn Guarani, gv Manx, ha Hausa, hr Croatian, ht Haitian Creole, hu Hungarian,
        ia Interlingua, id Indonesian, ig Igbo, is Icelandic, it Italian, jv Javanese, kg Kongo,
        ki Kikuyu, kl Greenlandic, kr Kanuri, kw Cornish, la Latin, lb Luxembourgish, lg Ganda,
        li Limburgish, ln Lingala, lt Lithuanian, lv Latvian, mg Malagasy, mh Marshallese,
        mi Maori, ms Malay, mt Maltese, nd North Ndebele, nl Dutch, nn Norwegian Nynorsk,
        no Norwegian, nr South Ndebele, nv Navajo, ny Chichewa, oc Occitan, om Oromo, pl Polish,
        pt Portuguese, qu Quechua, rm Romansh, rn Kirundi, ro Romanian, rw Kinyarwanda,
        sc Sardinian, se Northern Sami, sg Sango, sk Slovak, sl Slovenian, sm Samoan, sn Shona,
        so Somali, sq Albanian, ss Swati, st Sesotho, su Sundanese, sv Swedish, sw Swahili,
        tk Turkmen, tl Tagalog, tn Tswana, to Tongan, tr Turkish, ts Tsonga, tw Twi, ty Tahitian,
        ve Venda, vi Vietnamese, wa Walloon, wo Wolof, xh Xhosa, yo Yoruba, za Zhuang, zu Zulu""",
    "CYRILLIC": """ab Abkhaz, av Avar, ba Bashkir, be Belarusian, bg Bulgarian, ce Chechen,
        cv Chuvash, kv Komi, ky Kyrgyz, mk Macedonian, os Ossetian, ru Russian, tg Tajik, tt Tatar,
        uk Ukrainian""",
    "LATIN CYRILLIC": "az Azerbaijani, bs Bosnian, kk Kazakh, sr Serbian, uz Uzbek",
    "ARABIC": "ar Arabic, fa Persian, ks Kashmiri, ps Pashto, sd Sindhi, ug Uyghur, ur Urdu",
    "LATIN ARABIC": "ku Kurdish",
    "DEVANAGARI": "hi Hindi, mr Marathi, ne Nepali, sa Sanskrit",
    "BENGALI": "bn Bengali, as Assamese",
    "ETHIOPIC": "am Amharic, ti Tigrinya",
    "HEBREW": "he Hebrew, yi Yiddish",
    "TIBETAN": "bo Tibetan, dz Dzongkha",
    "CYRILLIC MONGOLIAN": "mn Mongolian",
    "CJK": "zh Chinese",
    "KANA CJK": "ja Japanese",
    "HANGUL": "ko Korean",
    "ARMENIAN": "hy Armenian",
    "GEORGIAN": "ka Georgian",
    "GREEK": "el Greek",
    "GUJARATI": "gu Gujarati",
    "GURMUKHI": "pa Punjabi",
    "KANNADA": "kn Kannada",
    "KHMER": "km Khmer",
    "LAO": "lo Lao",
    "MALAYALAM": "ml Malayalam",
    "MYANMAR": "my Burmese",
    "ORIYA": "or Odia",
    "SINHALA": "si Sinhala",
    "TAMIL": "ta Tamil",
    "TELUGU": "te Telugu",
    "THAANA": "dv Dhivehi",
    "THAI": "th Thai",
}
_ROWS = [
    (*entry.strip().split(" ", 1), scripts)
    for scripts, entries in _BY_SCRIPT.items()
    for entry in entries.split(",")
]
NAMES = {code: name for code, name, _ in _ROWS}
SCRIPTS = {code: frozenset(scripts.split()) for code, _, scripts in _ROWS}

# Letter statistics are weak on a short question, and these words say what its frame is written in.
# One that two of the languages share stands in both lists, and so counts for neither.
_GRAMMAR_WORDS = {
    "en": """what which who whom whose when where why how the does did were many much this that with
        from would should have been they their its of is was are and""",
    "de": """wie was wer wann warum wo welche welcher welches welchen welchem der die das den dem
        des ist sind wird werden wurde wurden hat und von mit für im auf ein eine einer nicht
        viele""",
    "fr": """quel quelle quels quelles qui que qu quand où comment pourquoi combien le la les des du
        de un une est sont et dans pour sur au aux il elle en se""",
    "es": """qué cuál cuáles quién cómo cuándo dónde cuánto cuánta cuántos cuántas el la los las del
        de un una es son fue y en por para con que se al""",
    "it": """qual quale quali chi che cosa come quando dove perché quanto quanta quanti quante il la
        le gli di del della dei delle nel nella un una è sono ha per con si da al e""",
    "pt": """qual quais quem que como quando onde quanto quanta quantos quantas o os da dos das de
        um uma é são foi em na por para com se não e""",
    "nl": """wat welke wie wanneer waarom waar hoe hoeveel de het een van is was zijn wordt werd
        heeft en voor met op niet die of""",
}
GRAMMAR_WORDS = {code: frozenset(words.split()) for code, words in _GRAMMAR_WORDS.items()}

_OTHER_SPELLINGS = {
    "ar": "ara العربية",
    "de": "deu ger deutsch",
    "en": "eng",
    "es": "spa español espanol castilian",
    "fa": "fas farsi",
    "fr": "fra fre français francais",
    "he": "heb iw",
    "it": "ita italiano",
    "ja": "jpn 日本語",
    "ko": "kor 한국어",
    "nl": "nld nederlands flemish",
    "no": "nb nor bokmål",
    "pt": "por português portugues",
    "ru": "rus русский",
    "sl": "slovene",
    "tl": "fil filipino",
    "zh": "zho chi cmn mandarin 中文",
}
_CODES = (
    {code: code for code in NAMES}
    | {name.lower(): code for code, name in NAMES.items()}
    | {word: code for code, words in _OTHER_SPELLINGS.items() for word in words.split()}
    | {"simplified chinese": "zh", "traditional chinese": "zh", "brazilian portuguese": "pt"}
)
_COUNTRY_FOR_LANGUAGE = {"cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "jp": "ja", "ua": "uk"}


def language_code(value: str) -> str:
    """The ISO 639-1 code for a code, a locale ("pt-BR") or a name ("German")."""
    spelled = value.strip().lower()
    if code := _CODES.get(spelled) or _CODES.get(re.split(r"[-_(]", spelled)[0].strip()):
        return code
    if meant := _COUNTRY_FOR_LANGUAGE.get(spelled):
        raise ValueError(f"{value!r} is a country's code. For {NAMES[meant]}, use {meant!r}.")
    raise ValueError(
        f"Unknown language {value!r}. Use an ISO 639-1 code such as 'de', "
        "or an English name such as 'German'."
    )


def language_name(code: str) -> str:
    return NAMES[language_code(code)]
