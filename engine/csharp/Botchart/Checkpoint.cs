namespace Botchart;

/// <summary>A copy of a crowd or a population to roll back to. Saving and rolling back call nothing back, and allocate nothing once it has the room.</summary>
public sealed unsafe class Checkpoint : IDisposable
{
    private readonly Crowd? crowd;
    private readonly BotchartCrowd crowdCopy;
    private readonly Population? population;
    private readonly BotchartPopulation populationCopy;
    private int version;

    /// <summary>Copies a crowd as it is now.</summary>
    public Checkpoint(Crowd crowd)
    {
        BotchartCrowd copy;
        Library.Check(botchart_clone_crowd((crowd ?? throw new ArgumentNullException(nameof(crowd))).Handle, &copy));
        (this.crowd, crowdCopy) = (crowd, copy);
    }

    /// <summary>Copies a population as it is now.</summary>
    public Checkpoint(Population population)
    {
        this.population = population ?? throw new ArgumentNullException(nameof(population));
        BotchartPopulation copy;
        Library.Check(botchart_new_population(0, &copy));
        populationCopy = copy;
        try
        {
            Save();
        }
        catch
        {
            Dispose();
            throw;
        }
    }

    /// <summary>Brings the copy up to date.</summary>
    public void Save()
    {
        Library.Check(population == null ? botchart_copy_crowd(crowd!.Handle, crowdCopy) : botchart_copy_population(population.Handle, populationCopy));
        version = population?.Version ?? 0;
    }

    /// <summary>Puts the crowd or population back to how it was. A population must not have gained or lost a kind since.</summary>
    public void RollBack()
    {
        if (population != null && population.Version != version)
        {
            throw new BotchartException(ErrorCode.BadArgument, "a kind was added or removed since the checkpoint was saved");
        }
        Library.Check(population == null ? botchart_copy_crowd(crowdCopy, crowd!.Handle) : botchart_copy_population(populationCopy, population.Handle));
    }

    /// <inheritdoc/>
    public void Dispose() => Library.IsThere(population == null ? botchart_free_crowd(crowdCopy) : botchart_free_population(populationCopy));
}
