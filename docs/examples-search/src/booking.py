from leave import days_left


def may_book(person, days):
    return days <= days_left(person.allowance, person.taken)
