"""Excel's number formats, such as `#,##0.00` or `d mmm yyyy`: what a cell shows for its value.

A file does not say in which country it is opened. So the decimal mark is a point, and months are in English.
"""
