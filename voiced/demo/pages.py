"""The pages of the invented city's site. Its lists are dated back from today."""

from dataclasses import dataclass
from datetime import date, timedelta

from voiced.demo.guide import guide

SLOW_PATH = "/notice.html"
GUIDE_PATH = "/guide.html"
_ISSUER = "示例市人力资源和社会保障局"
_SUBJECTS = "技能培训 创业担保贷款 见习岗位 工伤预防 人才公寓 劳动仲裁 失业保险 职称评审 退休服务 农民工工资".split()
_ON_A_LIST_PAGE = 4
_DAYS_APART = 5
_MENU = '<nav><a href="/">首页</a><a href="/policies/">政策文件</a><a href="/notices/">公示公告</a></nav>'
_INVENTED = "本网站和其中的内容均为虚构，只用于演示。"


@dataclass(frozen=True)
class SitePage:
    title: str
    head: str
    body: str


def pages() -> dict[str, SitePage]:
    notice = (
        "<p>各区人力资源和社会保障局：为方便灵活就业人员参保，自本通知发布之日起，"
        "参保登记实行全市通办。各区要公开办事指南，不得另设证明事项。</p>"
    )
    news = "<p>近日，市人社局走进社区宣传灵活就业社保政策，现场发放宣传资料，受到居民欢迎。</p>"
    meeting = "<p>市人社局召开灵活就业社保工作座谈会，听取平台企业和从业人员代表的意见。</p>"
    # In the order of the site's search, which puts news before guides, as real ones do.
    return {
        "/": _page("示例市人社局", f"<p>{_INVENTED}</p>"),
        "/news.html": _article("灵活就业社保宣传进社区", date(2026, 3, 9), news),
        "/meeting.html": _article("灵活就业社保工作座谈会召开", date(2026, 3, 5), meeting),
        SLOW_PATH: _article("关于做好灵活就业社保工作的通知", date(2026, 3, 2), notice),
        GUIDE_PATH: _article("灵活就业人员社保参保指南", date(2026, 3, 2), f"{guide()}<p>{_INVENTED}</p>"),
        **_section("/policies/", "政策文件", [_policy(number) for number in range(len(_SUBJECTS))]),
        **_section("/notices/", "公示公告", [_notice(number) for number in range(_ON_A_LIST_PAGE)]),
    }


def _policy(number: int) -> tuple[str, date, str]:
    day = date.today() - timedelta(number * _DAYS_APART)
    subject = _SUBJECTS[number]
    text = (
        f"<p>示人社规〔{day.year}〕{len(_SUBJECTS) - number}号</p>"
        f"<p>各有关单位：为做好{subject}工作，现将有关事项通知如下。{_INVENTED}</p>"
    )
    return f"{_ISSUER}关于做好{subject}工作的通知", day, text


def _notice(number: int) -> tuple[str, date, str]:
    day = date.today() - timedelta(number * _DAYS_APART)
    if number % 2 == 0:
        return f"关于{_SUBJECTS[number]}窗口调整办公时间的公告", day, f"<p>即日起，窗口中午照常办公。{_INVENTED}</p>"
    rows = "".join(
        f"<tr><td>{at}</td><td>{number:03}{at:02}</td><td>示例单位{name}</td><td>{at * 1200}</td></tr>"
        for at, name in enumerate("甲乙丙丁戊", 1)
    )
    table = f"<table><tr><th>序号</th><th>受理编号</th><th>单位</th><th>金额（元）</th></tr>{rows}</table>"
    return f"{_SUBJECTS[number]}补贴名单公示", day, f"<p>现将名单公示如下，公示期五个工作日。{_INVENTED}</p>{table}"


def _section(folder: str, name: str, articles: list[tuple[str, date, str]]) -> dict[str, SitePage]:
    found = {f"{folder}{number}.html": _article(*article) for number, article in enumerate(articles)}
    items = [
        f'<li><a href="{number}.html">{title}</a><span>{day}</span></li>'
        for number, (title, day, _) in enumerate(articles)
    ]
    for page, first in enumerate(range(0, len(items), _ON_A_LIST_PAGE)):
        following = f'<a href="index_{page + 1}.html">下一页</a>' if first + _ON_A_LIST_PAGE < len(items) else ""
        body = f"<ul>{''.join(items[first : first + _ON_A_LIST_PAGE])}</ul><div>{following}</div>"
        found[folder + (f"index_{page}.html" if page else "")] = _page(
            name, body, f'<meta name="ColumnName" content="{name}">'
        )
    return found


def _article(title: str, day: date, text: str) -> SitePage:
    facts = {"ArticleTitle": title, "PubDate": day, "ContentSource": _ISSUER}
    return _page(
        title,
        f"<article>{text}</article>",
        "".join(f'<meta name="{name}" content="{value}">' for name, value in facts.items()),
    )


def _page(title: str, content: str, tags: str = "") -> SitePage:
    head = (
        f'<html><head><meta charset="utf-8"><title>{title}</title>'
        f'<meta name="SiteName" content="示例市人社局">{tags}</head>'
    )
    return SitePage(title, head, f"<body>{_MENU}{content}</body></html>")
