"""Why a series has no exponent."""

from enum import StrEnum


class Reason(StrEnum):
    FLAT = "The series is constant."
    NO_PAIRS = "Too few states have a neighbour outside the Theiler window."
    TOO_SLOW = (
        "The series holds too few cycles: about six are the least, and a hundred are good. If a "
        "trend or a slow wave outweighs them, remove that first."
    )
    NO_GROWTH = (
        "Neighbouring trajectories do not move apart: the signal may be periodic or quasi-periodic."
    )
    NOT_EXPONENTIAL = (
        "Neighbouring trajectories part at once or ever more slowly, with no stretch of "
        "exponential growth: the signal may be stochastic or regular, or too short or noisy."
    )
    LINEAR = (
        "No nonlinear rule forecasts the series better than a linear one: the signal may be "
        "stochastic or quasi-periodic."
    )
    UNCONFIRMED = (
        "Neighbouring trajectories part, but the signs of a chaotic rule are too weak: the signal "
        "may repeat itself, follow a drive, or have random timing."
    )
    UNCERTAIN = (
        "The series shows signs of chaos, but the estimates of its exponent are too rough or "
        "disagree. A longer or cleaner record may give one."
    )
    TOO_ROUGH = (
        "The fitted model is too rough for a whole spectrum, or has too few coordinates. "
        "largest_lyapunov gives the first exponent alone."
    )
