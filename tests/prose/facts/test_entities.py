import random

import pytest

from redraft.prose.facts.entities import unsupported
from redraft.prose.facts.index import Index


def flagged(source: str, text: str) -> list[str]:
    return [claim.written for claim in unsupported(text, Index([source]), rounding=True)]


SAME = [
    ("It cost £5m.", "It cost five million pounds."),
    ("We have 5,000,000 users.", "We have 5m users."),
    ("We have 5 million users.", "We have 5 000 000 users."),
    ("They raised $1.2bn.", "They raised 1,200 million dollars."),
    ("They raised USD 40k.", "They raised $40,000."),
    ("They raised $500,000.", "They raised half a million dollars."),
    ("They sold 2.5 million.", "They sold two and a half million."),
    ("They sold 2.5 million.", "They sold two point five million."),
    ("They sold 1.234,5 in all.", "They sold 1,234.50 in all."),
    ("It rose 12 per cent.", "It rose twelve percent, or 12%."),
    ("It fell by 50%.", "It fell by a half."),
    ("In all 67% agreed.", "In all two-thirds agreed."),
    ("She came 23rd.", "She came twenty-third."),
    ("There were 1,342 votes.", "There were one thousand three hundred and forty-two votes."),
    ("Between 5 and 7 million came.", "At least 5 million came."),
    ("Take 24 eggs.", "Take two dozen eggs."),
    ("It took 24 months.", "It took two years."),
    ("It took ten years.", "It was a 10-year job."),
    ("It took two decades.", "It took 20 years."),
    ("The wall is 5 metres high.", "The wall is 5m high."),
    ("It holds 0.5 of it.", "It holds .5 of it."),
    ("Sales rose in the third quarter.", "Sales rose in Q3."),
    ("Sales rose in Q3.", "Sales rose in the third quarter."),
    ("It is due on 2024-03-05.", "It is due on March 5th, 2024."),
    ("It is due on 5 March 2024.", "It is due on 05/03/2024."),
    ("It is due on Sept. 5.", "It is due on the fifth of September."),
    ("It is due on 2024-03-05.", "It is due in March."),
    ("We meet at 15:00.", "We meet at 3 p.m. sharp."),
    ("The U.S. left.", "The United States left."),
    ("The World Health Organization agreed.", "The WHO agreed."),
    ("They went to Italy.", "They liked Italian food."),
    ("They went to France.", "They liked French food."),
    ("We met José Müller.", "We met Jose Mueller's team."),
    ("We met Okafor¹ at Acme™.", "We met Okafor at Acme."),
    ("We met O’Brien.", "We met O'Brien."),
    ("It is COVID-19.", "It is Covid 19."),
    ("She said “we can’t go on”.", 'She said "We can\'t go on."'),
    ("销售额为500万元。", "销售额为5,000,000元。"),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_another_spelling_is_supported(one: str, other: str) -> None:
    assert flagged(one, other) == []


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("It cost £5m.", "It cost £6m.", "£6m"),
        ("It cost £5m.", "It cost $5m.", "$5m"),
        ("It cost £5m.", "It cost £5bn.", "£5bn"),
        ("It rose 12.5%.", "It rose 12%.", "12%"),
        ("We hired 12 engineers.", "It rose 12%.", "12%"),
        ("It is 5 km away.", "It is 5 miles away.", "5 miles"),
        ("We have 3 offices and 40 engineers.", "We have 3 engineers.", "3"),
        ("We hired three people.", "We hired seven people.", "seven"),
        ("We hired three people.", "We hired one person.", "one"),
        ("We hired 30 people.", "We hired thousands of people.", "thousands"),
        ("It has 4,912 users.", "It has more than 5,000 users.", "5,000"),
        ("Use version 3.11.2 now.", "Use version 3.11.4 now.", "3.11.4"),
        ("It opened in 2019.", "It opened in about 2020.", "2020"),
        ("From 5 March to 9 April.", "It ends on 9 March.", "9 March"),
        ("On 5 March 2023, not in 2024.", "On 5 March 2024 it ended.", "5 March 2024"),
        ("We may meet on Monday.", "We meet in May.", "May"),
        ("We meet on Monday.", "Friday is when we meet.", "Friday"),
        ("We meet at 3pm.", "We meet at 3am.", "3am"),
        ("They told us.", "They told the US.", "US"),
        ("We met Jane Doe.", "We met Jane Smith today.", "Jane Smith"),
        ("We went to Austria.", "We went to Australia.", "Australia"),
        ("Priya leads the new team.", "Maria leads the new team.", "Maria"),
        ("The firm grew.", "Microsoft grew.", "Microsoft"),
        ("It grew, she said.", "Smith said it grew.", "Smith"),
        ("The firm grew.", "# Growth at Microsoft\n\nIt grew.", "Microsoft"),
        ("We went home.", "We went to _Paris_.", "Paris"),
        ("It is good.", "It runs on an iPhone.", "iPhone"),
        ('"We will not close," he said.', 'He said "we will close".', "we will close"),
        ("He was upset.", "He called it ‘a total disgrace’.", "a total disgrace"),
        ("It rose 5%.", '{"growth": "It rose 7%"}', "7%"),
    ],
)
def test_what_the_source_lacks_is_flagged(source: str, text: str, expected: str) -> None:
    assert flagged(source, text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "Researchers agree. Turnover slowed. Onboarding improved. Young people left. Overall, I think so.",
        "# Key Findings And Next Steps\n\n## 2. Budget Overview\n\n1. Costs rose.\n2) Morale fell.",
        "- **Revenue Growth:** strong\n- Customer Feedback: mixed\n\nExecutive Summary\n\nIt is VERY good.",
        "One of the reasons is cost. First, it grew. Third, a third-party tool helps in two ways.",
        "A. Overview\nb) Comfort\n\nWE'VE REACHED THE SKY AND WE'LL STAY",
        "It grew. Next Steps: more of it. P.S. Hats off.",
        "Dear Team,\n\nIt grew.\n\nBest regards,\n[Your Name]",
        "See [the notes](https://example.com/2024/Q3) and `Foo(42)`.[^1]\n\n```\nx = 99\n```",
        "---\ntitle: Another Day\ndate: 2024-01-01\n---\nIt's the workers' view, and it isn't ours.",
        "The café sells cake\nWinter comes\nBright and cold",
        "Die Firma ist gewachsen, und der Umsatz ist mit den Kosten gestiegen.",
        '```json\n{"Main Point": "things went well"}\n```',
    ],
)
def test_ordinary_writing_claims_nothing(text: str) -> None:
    assert flagged("The firm grew.", text) == []


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("It has 4,912,000 users.", "It has nearly 5 million users, or 4.9 million."),
        ("It has 1,043 users.", "It has more than 1,000 users."),
        ("It has 5 developers.", "It has 5 engineers."),
        ("In the 2019-20 season.", "It ended in 2020."),
        ("It runs 3-5 March.", "It ends on March 5."),
        ("name,sales,cost\nacme,120,45", "Acme sold 120 at a cost of 45."),
        ("name,sales,cost\nacme,120,450", "Acme sold 120 at a cost of 450."),
        ("They flew from Heathrow.", "They used Heathrow Airport."),
        ('"It is over," she said, "and we won."', 'She said: "It is over, and we won."'),
        ("It was a long and very hard year.", 'It was "a long ... hard year".'),
    ],
)
def test_fair_restatement_is_supported(source: str, text: str) -> None:
    assert flagged(source, text) == []


def test_an_item_counts_once() -> None:
    assert flagged("It grew.", "It grew 7% in Paris. Yes, 7% in Paris.") == ["7%", "Paris"]


def test_any_text_supports_itself_and_quotes_stand_in_it() -> None:
    rng = random.Random(1)
    pieces = [word for pair in SAME for sentence in pair for word in sentence.split()]
    pieces += [
        "\n",
        "\n\n",
        "-",
        '"',
        "'",
        "**",
        "#",
        "½",
        "İ",
        "ſix",
        "²",
        "٣",
        "point",
        "and a",
        "1.2.3,4",
        "K",
    ]
    empty = Index([""])
    for _ in range(500):
        text = "".join(rng.choice(pieces) + rng.choice("    ,-\n") for _ in range(rng.randint(1, 14)))
        assert flagged(text, text) == [], text
        assert all(
            claim.written and claim.written in text for claim in unsupported(text, empty, rounding=True)
        )


@pytest.mark.parametrize(
    ("source", "text", "items"),
    [
        ("It fell to -5 degrees.", "It fell to 5 degrees.", ["5 degrees"]),
        ("Growth was −3.2%.", "Growth was 3.2%.", ["3.2%"]),
        ("The balance is -$40.", "The balance is $40.", ["$40"]),
        ("It was minus five.", "It was 5.", ["5"]),
        ("Growth was -3.2%.", "Output fell 3.2%, a change of -3.2%.", []),
        ("It fell to -5.", "It fell to 5 below zero, or minus five.", []),
        ("Growth was -3.24%.", "Output shrank by about 3.2%.", []),
        ("Ages 5-7, room B-12, plus or minus 3.\n-4 chairs", "Take 7, 12, 3 and 4 chairs.", []),
        ("One in four has a card.", "In all 25% have a card.", []),
        ("In all 30% have a card.", "Three out of ten have a card.", []),
        ("It shipped.", "Dear Colleagues,\n\nIt shipped. Thanks a million!\n\nKind Regards,", []),
        ("It shipped.", "Dear Priya,\n\nIt shipped.", ["Priya"]),
    ],
)
def test_signs_shares_and_courtesies(source: str, text: str, items: list[str]) -> None:
    found = flagged(source, text)
    assert len(found) == len(items)
    assert all(written in item for written, item in zip(found, items, strict=True))


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("Take 50 mcg.", "Take 50 µg, which is 0.05 mg.", "Take 50 mg."),
        ("Add 2 l of it.", "Add two litres, or 2,000 ml.", "Add 2 ml."),
        ("It weighs 10 lb.", "It weighs 10 pounds, or 4.5 kg.", "It weighs 10 kg."),
        ("Bake at 350°F.", "Bake at 180 °C.", "Bake at 350 degrees Celsius."),
        ("It was -40C.", "It fell below zero, to -40°F.", "It was -4F."),
        ("It makes 5 MW.", "It makes 5,000 kilowatts.", "It makes 5 kW."),
        ("It stores 5 MWh.", "It stores 5 megawatt hours.", "It stores 5 MW."),
        ("It is 5 miles off.", "It is 8 km off.", "It is 5 km off."),
        ("It held 10⁶ cells.", "It held 10^6 cells, 1 × 10⁶ or 1,000,000.", "It held 10 cells."),
        ("It holds 2 GB.", "It holds 2,048 MB.", "It holds 2 MB."),
        ("It takes 90 minutes.", "It takes 1.5 hours.", "It takes 2 hours."),
        ("It lasts a year.", "It lasts 12 months.", "It lasts a month."),
        ("It costs $20 a month.", "It costs $20 monthly, or $240 per year.", "It costs $20/year."),
        ("Pay $20 a month or $200 a year.", "Pay $200 annually.", "Pay $200 each month."),
        ("Take it once a day.", "Take it daily.", "Take it weekly."),
    ],
)
def test_a_true_conversion_is_supported_and_a_swapped_unit_is_not(source, right, wrong):
    assert flagged(source, right) == []
    assert len(flagged(source, wrong)) == 1


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("| Item | £'000 |\n|---|---|\n| Grants | 1,250 |\n| Wages | 430 |", "£430,000 and £1.25m", "£430"),
        ("| Item | Staff | Cost ($m) |\n|-|-|-|\n| Lab | 12 | 4.5 |", "12 people cost $4.5 million", "$4.5"),
        ("| Item | Staff | Cost ($m) |\n|-|-|-|\n| Lab | 12 | 4.5 |", "$4,500,000", "$12 million"),
        ("| | 2025 |\n|-|-|\n| Sales (€bn) | 7 |\n| Shops | 90 |", "€7 billion from 90 shops", "€7 million"),
        ("(in millions)\n\nItem | 2025\nSales | 2,600\nPer share | 1.10", "$2.6bn in 2025, $1.10", "$2,600"),
        ("Accounts, £000s\nWages   430   410\nRent   (85)", "£410k, and £85,000", "£430"),
        ("## Costs (in thousands)\n|a|7|\n\n## Fees\n|b|9|", "$7,000 and $9", "$9,000"),
        ("Item,Cost ($m)\nLab,45", "$45 million", "$45 billion"),
    ],
)
def test_a_heading_gives_its_figures_their_scale(source, right, wrong):
    assert flagged(source, f"It was {right}.") == flagged(source, source) == []
    assert flagged(source, f"It was {wrong}.") == [wrong]


def test_a_table_must_keep_its_scale():
    table = "| Item | {} |\n|---|---|\n| Wages | 430 |"
    assert flagged(table.format("£'000"), table.format("£m")) == ["430"]
    assert flagged("Wages were £430,000.", table.format("£'000")) == []
