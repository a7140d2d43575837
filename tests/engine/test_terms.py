"""Searching a document in any script."""

import pytest

from engine.materials.long_texts import search
from engine.record.sources import Material

# A query, the passage that it should find, and one that looks alike to a careless search.
SEARCHES = [
    ("ค่าสมาชิก", "ค่าสมาชิกรายเดือนจะเพิ่มขึ้นในปีหน้า", "พนักงานสามารถทำงานจากที่บ้านได้"),
    ("कीमत", "सदस्यता की कीमतों में बदलाव होगा", "कर्मचारी कम समय तक काम करते हैं"),
    ("suscripcion", "Las suscripciones se renuevan cada año", "Los sustitutos llegan mañana"),
    ("suscripcion", "La suscripción cuesta diez euros", "La descripción es breve"),
    ("Werkstudent", "Wir suchen zwei Werkstudenten", "Die Werkstatt bestellt Werkstoffe"),
    ("Werkstudent", "Der Werkstudentenvertrag endet im Mai", "Das Werkstück ist fertig"),
    ("Kündigung", "Die Kuendigungsfrist beträgt drei Monate", "Der Kunde zahlt pünktlich"),
    ("подписка", "Стоимость подписки вырастет", "Подпись директора обязательна"),
    ("支払い", "東京の支払いサービスを変更する", "大阪の支店を閉める"),
    ("合同", "我们明年续签合同吗", "同事们合作很好"),
    ("الاشتراك", "سعر اشتراك الشركة مرتفع", "الشركة تدفع الرواتب"),
    ("결제", "결제를 다음 달로 미룹니다", "결과는 내일 나옵니다"),
    ("terminate", "Termination takes ninety days", "The terms are fixed"),
    ("C++", "It is written in C++ today", "Plan C is to use C#"),
    ("Lodz", "Biuro w Łodzi i magazyn Łódź", "Biuro w Gdańsku"),
]


@pytest.mark.parametrize(("query", "wanted", "other"), SEARCHES)
def test_a_search_finds_the_passage_with_its_word_and_no_other(query, wanted, other):
    found = search([Material("a", "file", other, id="S1"), Material("b", "file", wanted, id="S2")], query, 1_000)
    assert wanted in found.result and other not in found.result
