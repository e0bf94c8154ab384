def days_left(allowance, taken):
    return allowance - taken
