"""The redaction rules of each language. English has the most; the others have the core cues."""

from dataclasses import fields
from functools import cache
from typing import Any

from plainact.lang.en import LANGUAGE_CODE
from plainact.lang.en.privacy import PRIVACY_RULES as ENGLISH_RULES
from plainact.lang.privacy_rules import NO_MATCH_PATTERN, PrivacyRules, split_words

_NAME_CUES = {
    "ar": "اسمي",
    "cs": "jmenuji se",
    "da": "jeg hedder|navn er",
    "fi": "nimeni on",
    "he": "שמי|קוראים לי",
    "hi": "मेरा नाम",
    "id": "nama saya",
    "ko": "이름은|성함은",
    "nb": "jeg heter|navn er",
    "pl": "nazywam sie|mam na imie",
    "ru": "зовут|фамилия",
    "sv": "jag heter|namn ar",
    "tr": "ad\u0131m|ismim",
    "uk": "мене звати",
    "vi": "ten (?:toi )?la",
}

_RULES = {
    **{language: PrivacyRules(name_cue=cue) for language, cue in _NAME_CUES.items()},
    LANGUAGE_CODE: ENGLISH_RULES,
    "de": PrivacyRules(
        name_cue=r"(?:vor|nach)?name(?: ist| lautet|:)|ich hei(?:ß|ss)e|herrn?|frau|gru(?:ß|ss)e?,",
        weak_name_cue=r"(?:ich bin|hier (?:ist|spricht)|hallo|danke|liebe[rs]?),?",
        name_request=r"(?:vor|nach)?namen?\b",
        secret_cue=r"(?:pass|kenn)wort(?: ist| lautet| war|:)",
        secret_request=r"(?:wie lautet|nennen sie(?: mir)?) (?:ihr|dein) (?:pass|kenn)wort",
        not_secret=r"(?:nicht|falsch|abgelaufen|ungultig|ich|nein|leider)\b",
        conjunction=r"(?:und|oder|aber)\b",
        product_cue=r"das|eine?[nmr]?|[mds]eine?[nmr]?|willkommen bei",
        address=r"[\w-]{2,30}(?:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse) \d{1,4}[a-z]?\b",
        capitalizes_nouns=True,
    ),
    "es": PrivacyRules(
        name_cue=r"me llamo|(?:nombre|apellido)(?: es|:)|a nombre de|(?:sra?|srta)\b\.?|saludos,",
        weak_name_cue=r"(?:soy|hola|gracias|habla|senora?|don|dona|estimad[oa]),?",
        name_request=r"(?:nombre|apellidos?|se llama|te llamas)\b",
        secret_cue=r"(?:contrasena|clave)(?: es| era|:)",
        secret_request=r"(?:cual es|indique\w*|diga\w*|dime) [st]u (?:contrasena|clave)",
        answer_prefix=r"(?:si|claro|es)\b",
        not_secret=r"(?:no|incorrecta|invalida|correcta|muy|la misma)\b",
        conjunction=r"(?:y|o|pero|porque)\b",
        product_cue=r"el|la|los|las|una?|mis?|sus?|contactar(?: con| a)?|bienvenid[oa] a",
        address=r"(?:calle|avenida|avda\.?|plaza|paseo|carrera) (?:[a-z.]+,? ){1,4}\d{1,5}\b",
        date_connector="de",
        number_connector="(?<=nta )y",
    ),
    "fr": PrivacyRules(
        name_cue=r"m'appelle|(?:pre)?nom(?: est| ?:)|au nom de|m(?:me|lle)\b\.?|cordialement,",
        weak_name_cue=r"(?:je suis|c'est|ici|bonjour|merci|monsieur|madame|chere?),?",
        name_request=r"(?:pre)?nom\b",
        secret_cue=r"mot de passe(?: est| etait| ?:)",
        secret_request=r"(?:quel est|indique[rz]|donne[rz]) (?:votre|ton) mot de passe",
        answer_prefix=r"(?:oui|c'est)\b",
        not_secret=r"(?:non|je|pas|incorrect|invalide|expire|refuse|trop)\b",
        conjunction=r"(?:et|ou|mais|car)\b",
        product_cue=r"le|la|les|une?|mon|ma|mes|votre|vos|contacte|chez",
        address=r"\d{1,4},? (?:rue|avenue|boulevard|place|chemin|allee)(?: [\w'-]+){1,3}",
        ordinal_suffix="er",
        number_connector="(?<=te-|te |gt-|gt )et",
    ),
    "it": PrivacyRules(
        name_cue=r"mi chiamo|(?:cog)?nome(?: e|:)|sig(?:\.ra|\.)|saluti,",
        weak_name_cue=r"(?:sono|ciao|salve|buongiorno|grazie|signora?|gentile),?",
        name_request=r"(?:(?:cog)?nome|si chiama)\b",
        secret_cue=r"password(?: e| era)",
        not_secret=r"(?:non|errata|sbagliata|scaduta)\b",
        conjunction=r"(?:e|o|ma|perche)\b",
        product_cue=r"il|lo|la|gli|una?|mi[oa]|contattato",
        address=r"(?:via|viale|piazza|corso) (?:[a-z.]+,? ){1,4}\d{1,4}\b",
    ),
    "ja": PrivacyRules(
        name_cue=r"(?:名前|氏名) (?:は|:)",
        name_suffix=r"(?:と ?(?:申|いい|言)|様|さま|さん)",
        name_request=r"名前|氏名",
        secret_cue=r"(?:パスワード|合言葉) (?:は|:)",
        not_secret=r"何|忘れ|間違",
        conjunction=r"(?:です|で|と|が)\b",
        date=r"(?:\d{4} 年 )?\d\d? 月 \d\d? 日",
        currency="円",
        function_words=split_words(
            "は が を に の と で も です ます お ご 様 さま さん 客 客様 お客様 皆 私 何"
        ),
    ),
    "nl": PrivacyRules(
        name_cue=r"(?:voor|achter)?naam(?: is|:)|ik heet|meneer|mevrouw|groet(?:en)?,",
        weak_name_cue=r"(?:ik ben|met|hallo|hoi|bedankt|beste),?",
        name_request=r"(?:voor|achter)?naam\b",
        secret_cue=r"wachtwoord(?: is| was|:)",
        not_secret=r"(?:niet|fout|onjuist|verlopen)\b",
        conjunction=r"(?:en|of|maar)\b",
        product_cue=r"het|een|mijn|uw|welkom bij",
        address=r"\w{2,30}(?:straat|laan|weg|plein|gracht) \d{1,4}[a-z]?\b",
    ),
    "pt": PrivacyRules(
        name_cue=r"me chamo|chamo-me|(?:sobre)?nome(?: e|:)|sra?\b\.?|atenciosamente,",
        weak_name_cue=r"(?:sou(?: [oa])?|ola|oi|obrigad[oa]|senhora?|prezad[oa]),?",
        name_request=r"(?:sobre)?nome\b",
        secret_cue=r"(?:senha|palavra-passe)(?: e| era|:)",
        secret_request=r"(?:qual(?: e)?|informe) (?:a )?sua senha",
        not_secret=r"(?:nao|incorreta|invalida|errada)\b",
        conjunction=r"(?:e|ou|mas|porque)\b",
        product_cue=r"uma?|meu|minha|seu|sua|bem-vind[oa] a",
        address=r"(?:rua|avenida|av\.|praca) (?:[a-z.]+,? ){1,4}\d{1,5}\b",
        date_connector="de",
        number_connector="(?<=nt[aeo] )e",
    ),
    "th": PrivacyRules(
        name_cue=r"(?:ผม|ฉัน|ดิฉัน|หนู) ชื่อ|นามสกุล",
        name_request="ชื่อ",
        secret_cue=r"รหัส ?ผ่าน (?:คือ|:)",
        currency="บาท",
        function_words=split_words("ครับ ค่ะ คะ นะ อะไร คือ"),
    ),
    "zh": PrivacyRules(
        name_cue=r"(?:我|他|她) ?(?:叫|姓)|(?:姓名|名字|(?:收件|收货|联系) ?人) ?(?:是|叫|为|:)",
        weak_name_cue=r"我 ?是|你好|您好",
        name_suffix=r"(?:先生|女士|小姐|老师|经理|师傅)",
        name_request=r"姓名|贵 ?姓|称呼|您 ?的 名字",
        secret_cue=r"(?:密 ?码|口令|暗号) ?(?:是|为|:)",
        not_secret=r"多少|什么|不|错",
        conjunction=r"(?:和|但是?|可是)\b",
        date=r"(?:\d{4} 年 )?\d\d? 月 \d\d? [日号]",
        address=r"(?:(?!地址|\w?[是在为到的于] )[^\W\d]{1,6} ){1,10}"
        r"(?<=[路街巷道同条] )甲? ?\d{1,5} 号",
        product_cue="[一两二三四五六七八九十几这那每0]",
        number_words=split_words("零 两 幺"),
        currency="元|块 ?钱?",
        function_words=split_words(
            "的 了 吗 呢 吧 啊 是 我 你 您 他 她 想 要 我要 我想"
            " 有 在 请 这 那 个 位 什么 一个 先生 女士"
        ),
        surname_characters=frozenset(
            "王李张刘陈杨黄赵吴徐孙朱胡郭郑梁宋唐韩冯邓曹彭肖董袁潘蒋蔡杜魏吕沈姚卢崔谭廖贾邹"
        ),
    ),
}


@cache
def get_privacy_rules(language: str) -> PrivacyRules:
    """Return the rules of `language`, a wordfreq code, joined with those of English.

    English occurs in logs of any language. Each pattern of the result is one group.
    """
    language_rules = _RULES.get(language, PrivacyRules())
    joined_values: dict[str, Any] = {}
    for field in fields(PrivacyRules):
        language_value, english_value = (
            getattr(language_rules, field.name),
            getattr(ENGLISH_RULES, field.name),
        )
        if isinstance(language_value, str):
            patterns = [
                pattern
                for pattern in dict.fromkeys([language_value, english_value])
                if pattern != NO_MATCH_PATTERN
            ]
            joined_values[field.name] = f"(?:{'|'.join(patterns) or NO_MATCH_PATTERN})"
        else:
            joined_values[field.name] = language_value | english_value
    return PrivacyRules(**joined_values)
