"""Words that any request to a programmer may hold, whatever it is about.

A large brain shows which words are common by how many pages have them. A small one cannot.
"""

import re
from functools import cache

from brain_git.formats import words
from brain_git.formats.words import Phrase

_ENGLISH = """
    able actually add ahead allow already always another anyway api app application apply argument
    around ask available avoid back bad base best better big branch break bug build call case cause
    change check ci class clean clear close code come command comment commit config continue copy
    correct create current data day debug default delete dependency detail different directory doc
    document done down edit else empty end enough error even every everything example exception
    exist expect explain fail failure false feature few file find fine finish first fix folder
    follow full function get git give go good great handle happen help idea implement import improve
    include info inside instead issue item json keep know large last later latest leave less let
    library like line list little log long look lot main make maybe mean merge message method miss
    module more most move name need never new next nothing now null number off ok okay old once one
    only open option order other out output over own package page part pass path point possible pr
    problem project pull push put quick read readme really reason refactor remove rename replace
    repo repository request result return review right run same say script see seem send set short
    show simple since small start step still stop string support sure take task test text thank
    thing think three time today todo true try turn two type under understand undo unit until up
    update use user value variable version want way well whatever whole without work write wrong yes
    yet
"""
_ITALIAN = """
    adesso aggiorna aggiornare aggiungere aggiungi aiutami allora altra altre altri altro ancora
    apri bene cambia cambiare capire cartella caso classe codice commenti commento controlla
    correggi crea creare dati deve devo dimmi dipendenze dire dopo due elimina errore errori esegui
    eseguire esempio essere fa fai fare fatto favore funziona funzione gia grazie guarda implementa
    invece mai meglio messaggio metodo metti modifica modifiche modo molto mostra niente nome nuova
    nuovi nuovo ogni ora parte pero po poi posso prima problema procedi progetto prova puo puoi pure
    qualcosa queste questi qui riga rimuovi rinomina risolvi scrivere scrivi sempre senza sistema
    solo spiega spiegami sta stato stessa stesso tempo testo tipo togli troppo trova tutte tutti
    tutto ultima ultimo usa usare utente va valore variabile vedi versione voglio volta vorrei
"""
_CHINESE = """
    一下 一个 一些 这个 那个 这里 这段 这些 帮我 可以 能不 不能 需要 应该 没有 有没 还是 还有
    现在 已经 时候 然后 之后 之前 但是 如果 因为 所以 不是 就是 看看 继续 谢谢 刚才 代码 文件
    目录 函数 方法 变量 参数 类型 项目 功能 问题 错误 报错 失败 成功 修复 修改 改动 更新 添加
    增加 新增 删除 创建 实现 使用 支持 运行 执行 调用 返回 测试 用例 检查 提交 分支 合并 版本
    文档 注释 解释 脚本 配置 数据 结果 部分 重构 处理 名字 内容
"""


def without_everyday_chinese(text: str) -> str:
    """The text with a space for each everyday Chinese word.

    They go before the text is cut into pairs, or the end of one and the next would be a word.
    """
    if text.isascii():
        return text
    return re.sub("|".join(_CHINESE.split()), " ", text)


@cache
def everyday_phrases() -> frozenset[Phrase]:
    """The everyday English and Italian words, as terms."""
    text = _ENGLISH + _ITALIAN
    analyser = words.Analyser()
    analyser.learn(words.split(text))
    return frozenset(analyser.phrase(words.split(word)) for word in text.split())
