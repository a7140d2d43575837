"""Writes the two decisions that are too large to keep in the repository. They come out the same every time."""

import csv
import sys
from datetime import date, timedelta
from pathlib import Path
from random import Random

FLAT_RATE_QUESTION = """\
Corvane has offered us $7.40 a parcel, flat, if we give them all our shipping next year. We average well over $8 now, \
and nothing we send weighs over 5 kg. Should we sign? Their offer and this year's parcels are attached, and next year \
should look the same.
"""
OFFER = """\
Corvane Parcel: offer to Linden & Loom Home Goods

1. Rate. $7.40 a parcel to any zone, for a chargeable weight of up to 5 kg. Fuel and residential delivery are included.
2. Above that, add $1.90 for each further kilogram or part of one.
3. Chargeable weight is the greater of the scale weight and length x width x height in centimetres, divided by 5,000.
4. Labels that are voided before collection are not billed, as with your present carrier.
5. The rate holds for twelve months, on condition that Corvane carries all of your parcels.
6. Delivery times and cover for loss match your present service.
"""
WAREHOUSE_QUESTION = """\
Should we terminate our warehouse contract with Halden early and switch to Brightway? Brightway is $6,000 a month \
cheaper, and switching costs $25,000. If we give notice now we leave with 20 months of the term left, and I \
understand there is no termination fee. The contract is attached.
"""
PAGES = 340
SUBJECTS = [
    *("Services", "Charges and invoicing", "Service levels", "Term and termination", "Liability", "Insurance"),
    *("Confidentiality", "Disputes", "Goods inward", "Put-away", "Picking", "Packing"),
    *("Dispatch", "Returns", "Stock counts", "Damaged stock", "Hazardous goods", "Temperature"),
    *("Pest control", "Site security", "Systems and data", "Reporting", "Staffing", "Health and safety"),
    *("Peak season", "Carriers", "Packaging supplies", "Waste", "Business continuity", "Site works and equipment"),
    *("Audits", "Training", "Change control", "Contacts"),
]
DUTIES = [
    "keep a written record of {subject} at the warehouse, and send it to the Customer each month",
    "give the Customer {days} days' notice of any change to its procedure for {subject}",
    "review the costs of {subject} with the Customer every {months} months of the term",
    "name a manager for {subject}, who shall answer any query within {days} working days",
    "correct any shortfall in {subject} within {days} days, at no further fee",
    "keep its records of {subject} for {months} months after termination of this contract",
    "report early any event at the warehouse that is likely to affect {subject}",
    "let the Customer inspect its arrangements for {subject} on {days} days' notice",
    "train every new employee in {subject} within {days} days of their start",
    "agree a plan for {subject} with the Customer, and revise it every {months} months",
]
CLAUSES = {
    31: "The term of this contract is sixty months from the Commencement Date. The Customer may terminate this contract"
    " early, for any reason, by giving Halden 90 days' notice. No termination fee is payable for early termination,"
    " and the monthly warehouse charges stop when the notice ends. Sums that fall due under any other Part are"
    " unaffected.",
    300: "Halden has paid $870,000 for the mezzanine, racking and conveyor installed for the Customer (the Outlay),"
    " which is written down in sixty equal instalments of $14,500, one for each calendar period of billing. Should the"
    " Customer's goods cease to occupy the premises before the fifth anniversary of the Commencement Date, howsoever"
    " that arises and notwithstanding Part 4, the Customer shall repay the unamortised balance of the Outlay on"
    " vacating. Nothing is owed once the Outlay has been wholly written down.",
}


def parcels() -> list[list[object]]:
    """One in eighteen is a duvet or a pillow: light, and large."""
    draw, rows = Random(15), []
    for number in range(100_000):
        bulky = draw.random() < 0.055
        sides = [(55, 68), (42, 50), (28, 38)] if bulky else [(20, 42), (15, 30), (4, 18)]
        weight, zone = round(draw.uniform(0.3, 4.9), 1), draw.randint(1, 8)
        charge = 5.55 + 0.55 * weight + 0.32 * zone + draw.uniform(0, 0.3)
        day = date(2026, 1, 1) + timedelta(number * 365 // 100_000)
        status = "voided" if draw.random() < 0.02 else "delivered"
        size = [draw.randint(*side) for side in sides]
        rows.append([day, f"LL{400_000 + number}", status, zone, weight, *size, f"${charge:.2f}"])
    return [["shipped", "label", "status", "zone", "kg", "length_cm", "width_cm", "height_cm", "charge"], *rows]


def contract() -> str:
    draw, lines = Random(15), ["Warehousing contract between Halden Logistics and Tern Outdoor (the Customer)"]
    for page in range(1, PAGES + 1):
        part, place = divmod(page - 1, 10)
        lines.append(f"[Page {page}]")
        if not place:
            lines.append(f"Part {part + 1}: {SUBJECTS[part]}")
        for number in range(1, 6):
            values = {"subject": SUBJECTS[part].lower(), "days": draw.randint(3, 30), "months": draw.randint(2, 18)}
            duties = [f"Halden shall {duty.format(**values)}." for duty in draw.sample(DUTIES, 3)]
            text = CLAUSES[page] if number == 3 and page in CLAUSES else " ".join(duties)
            lines.append(f"{part + 1}.{place * 5 + number} {text}")
    return "\n\n".join(lines) + "\n"


def make(root: Path) -> None:
    texts = {
        "flat-rate/question.txt": FLAT_RATE_QUESTION,
        "flat-rate/offer.txt": OFFER,
        "warehouse-exit/question.txt": WAREHOUSE_QUESTION,
        "warehouse-exit/contract.txt": contract(),
    }
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    with (root / "flat-rate/parcels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(parcels())


if __name__ == "__main__":
    make(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
