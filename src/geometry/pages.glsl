// Telling the host which pages a frame uses or wants.
layout(binding = 7) restrict buffer PageMarks
{
    uint page_marks[];
};

layout(binding = 8, scalar) restrict writeonly buffer PageReports
{
    page_report page_reports[];
};

void report_page(uint page, bool resident, float urgency)
{
    if (first_view.report_pages < (resident ? REPORT_ALL_PAGES : REPORT_MISSING_PAGES) || page_marks[page] != 0 ||
        atomicExchange(page_marks[page], 1) != 0)
        return;
    page_reports[atomicAdd(counters.reported_pages, 1)] = page_report(page, urgency);
    if (!resident && first_view.missing_pages_spoil_frame != 0)
        counters.spoiled = counters.lacks_pages = 1;
}
