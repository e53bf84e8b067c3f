"""Events a CPU-second for each query, as an SVG that suits light and dark."""

WIDTH, LEFT, RIGHT, ROW, TOP = 720, 90, 90, 44, 44
SERIES = (("Weir", "#2f7ed8"), ("Oxigraph, queried at each step", "#d98a2b"))


def draw(rates: dict[str, tuple[float, float]]) -> str:
    scale = (WIDTH - LEFT - RIGHT) / max(max(pair) for pair in rates.values())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {TOP + ROW * len(rates)}"'
        f' width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#808080" role="img">',
        "<title>Events a CPU-second, for each benchmark query</title>",
        f'<text x="{LEFT}" y="22" font-weight="bold">Events a CPU-second</text>',
    ]
    for index, (label, color) in enumerate(SERIES):
        x = LEFT + 200 + 80 * index
        parts.append(f'<rect x="{x}" y="11" width="12" height="12" fill="{color}"/>')
        parts.append(f'<text x="{x + 17}" y="22">{label}</text>')
    for row, (name, pair) in enumerate(rates.items()):
        top = TOP + ROW * row
        parts.append(f'<text x="{LEFT - 10}" y="{top + 21}" text-anchor="end">{name}</text>')
        for index, rate in enumerate(pair):
            y, length = top + 17 * index, rate * scale
            parts.append(
                f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="15"'
                f' fill="{SERIES[index][1]}"/>'
                f'<text x="{LEFT + length + 6:.1f}" y="{y + 12}">{round(rate, -3):,.0f}</text>'
            )
    return "\n".join(parts) + "\n</svg>\n"
