# Fails if a row of a Markdown table has another number of cells than its heading.
!/^\|/ { wanted = 0; next }
{
    gsub(/\\\|/, "")
    bars = gsub(/\|/, "|")
    if (!wanted)
        wanted = bars
    if (bars != wanted) {
        print FILENAME ":" FNR ": " (bars - 1) " cells, and not " (wanted - 1)
        failed = 1
    }
}
END { exit failed }
